paths:
  /sluice/v1/clusters:
    get:
      operationId: listClusters
      tags: [cluster]
      summary: List the clusters of the account tree, and their federations
      description: Any request, on any path, is carried out by the registered cluster that its header Sluice-Cluster names.
      responses:
        '200':
          description: The clusters, by name.
          content: {application/json: {schema: {$ref: '#/components/schemas/ClusterList'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    ClusterList:
      type: object
      required: [cluster, clusters]
      properties:
        cluster: {type: string, description: The name of this cluster.}
        federation: {type: string, description: The federation that it is in.}
        federated_display: {type: boolean, description: Commands show the whole federation unless told otherwise.}
        cut_off: {type: boolean, description: It cannot use its shared database at the moment.}
        clusters: {type: array, items: {$ref: '#/components/schemas/KnownCluster'}}
        federations: {type: array, items: {type: string}}
    KnownCluster:
      type: object
      required: [name]
      properties:
        name: {type: string}
        registered: {type: boolean, description: 'It is this cluster, or has joined the shared database, so requests can be sent to it.'}
        host: {type: string, description: Its leader's.}
        port: {type: integer, format: int32}
        federation: {type: string}
        number: {type: integer, format: int32, description: 'In a federation, the upper six bits of the job ids that it gives out.'}
        state: {type: string, description: 'ACTIVE, INACTIVE, DRAIN or DRAIN+REMOVE.'}
        features: {type: array, items: {type: string}}
    FederationChange:
      type: object
      required: [name]
      properties:
        name: {type: string}
        clusters: {$ref: '#/components/schemas/ListChange'}
    MemberChange:
      description: What is set on a cluster for federations. Its action is modify.
      type: object
      required: [cluster]
      properties:
        cluster: {type: string}
        federation: {type: string, x-go-type-skip-optional-pointer: false, description: Empty takes it out of its federation.}
        state: {type: string, description: 'ACTIVE, INACTIVE, DRAIN or DRAIN+REMOVE.'}
        features: {$ref: '#/components/schemas/ListChange'}
    SiblingWait:
      description: Why a federated job has not started on another cluster.
      type: object
      required: [cluster, summary]
      properties:
        cluster: {type: string}
        reason: {type: string, description: 'Slurm''s word, where the job is queued there.'}
        summary: {type: string}
        expected_start_time: {type: integer, format: int64}
