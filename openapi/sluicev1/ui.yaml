paths:
  /sluice/v1/sign-in-links:
    post:
      operationId: createSignInLink
      tags: [tokens]
      summary: Make a link that signs you in to the web UI, once
      responses:
        '200':
          description: The link.
          content: {application/json: {schema: {$ref: '#/components/schemas/SignInLink'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/activity:
    get:
      operationId: getActivity
      tags: [cluster]
      summary: Tell how busy the cluster has been
      description: A sample every 10 s, for the last day or since this controller took the lead, and one of this moment.
      parameters:
        - {name: since, in: query, schema: {type: integer, format: int64}}
      responses:
        '200':
          description: The samples, oldest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/Activity'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    SignInLink:
      type: object
      required: [origin, path, expire_time]
      properties:
        origin: {type: string, description: 'Where the controller listens, as in https://host:6817.'}
        path: {type: string, description: What follows the origin. It holds the secret.}
        expire_time: {type: integer, format: int64}
    Activity:
      type: object
      required: [samples]
      properties:
        samples: {type: array, items: {$ref: '#/components/schemas/ActivitySample'}}
    ActivitySample:
      description: Jobs, and the resources of all nodes with the part that jobs hold. Each task of an array counts as a job.
      type: object
      required: [time]
      properties:
        time: &count {type: integer, format: int64}
        running: *count
        pending: *count
        cpus: *count
        allocated_cpus: *count
        gpus: *count
        allocated_gpus: *count
        memory: *count
        allocated_memory: *count
