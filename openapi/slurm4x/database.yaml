paths:
  /slurmdb/v0.0.{version}/cluster/{cluster_name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: cluster_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_cluster
      summary: Remove a cluster
      parameters: &query
        - {name: classification, in: query, schema: {type: string, enum: [UNCLASSIFIED, CAPABILITY, CAPACITY, CAPAPACITY]}}
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: federation, in: query, schema: {type: string}}
        - {name: flags, in: query, schema: {type: string, enum: [DELETED, REGISTERING, MULTIPLE_SLURMD, FEDERATION, EXTERNAL]}}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: rpc_version, in: query, schema: {type: string}}
        - {name: usage_end, in: query, schema: {type: string}}
        - {name: usage_start, in: query, schema: {type: string}}
        - {name: with_deleted, in: query, schema: {type: string}}
        - {name: with_usage, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_clusters_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_cluster
      summary: Get a cluster
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_clusters_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/clusters:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_clusters
      summary: List clusters
      parameters: &query2
        - {name: update_time, in: query, schema: {type: string}, description: 'Not acted on. The whole list is sent, whenever it last changed.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_clusters_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_post_clusters
      summary: Add clusters
      parameters: *query2
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_clusters_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/config:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_config
      summary: 'Get all that accounting holds, but for jobs'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_config_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_post_config
      summary: 'Add or change accounts, users, QOS and associations together'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_config_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/diag:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_diag
      summary: Get the counters of accounting
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_stats_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/ping:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_ping
      summary: Learn whether accounting answers
      x-since: 42
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_ping_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/tres:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurmdb_post_tres
      summary: Track more resources
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_tres_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_tres
      summary: List the resources that are tracked
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_tres_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    cluster_rec:
      description: A cluster.
      type: object
      properties:
        controller:
          type: object
          properties:
            host: {type: string}
            port: {type: integer, format: int32}
        flags: {$ref: '#/components/schemas/cluster_rec_flags'}
        name: {type: string}
        nodes: {type: string}
        associations:
          type: object
          properties:
            root: {$ref: '#/components/schemas/assoc_short'}
        rpc_version: {type: integer, format: int32}
        tres: {$ref: '#/components/schemas/tres_list'}
        select_plugin: {type: string, deprecated: true, x-until: 44}
    cluster_rec_flags: {type: array, items: {type: string, enum: [REGISTERING, MULTIPLE_SLURMD, FEDERATION, EXTERNAL, DELETED]}}
    cluster_rec_list: {type: array, items: {$ref: '#/components/schemas/cluster_rec'}}
    instance:
      description: A node that ran in a cloud.
      type: object
      properties:
        cluster: {type: string}
        extra: {type: string, description: Free text for other programs.}
        instance_id: {type: string}
        instance_type: {type: string}
        node_name: {type: string}
        time:
          type: object
          properties:
            time_end: {type: integer, format: int64}
            time_start: {type: integer, format: int64}
    instance_list: {type: array, items: {$ref: '#/components/schemas/instance'}}
    openapi_clusters_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [deleted_clusters]
      properties:
        deleted_clusters: {$ref: '#/components/schemas/string_list'}
    openapi_clusters_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [clusters]
      properties:
        clusters: {$ref: '#/components/schemas/cluster_rec_list'}
    openapi_slurmdbd_config_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        clusters: {$ref: '#/components/schemas/cluster_rec_list'}
        tres: {$ref: '#/components/schemas/tres_list'}
        accounts: {$ref: '#/components/schemas/account_list'}
        users: {$ref: '#/components/schemas/user_list'}
        qos: {$ref: '#/components/schemas/qos_list'}
        wckeys: {$ref: '#/components/schemas/wckey_list'}
        associations: {$ref: '#/components/schemas/assoc_list'}
        instances: {allOf: [$ref: '#/components/schemas/instance_list'], deprecated: true, x-until: 44}
    openapi_slurmdbd_ping_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [pings]
      properties:
        pings: {$ref: '#/components/schemas/slurmdbd_ping_array'}
    openapi_slurmdbd_stats_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [statistics]
      properties:
        statistics: {$ref: '#/components/schemas/stats_rec'}
    openapi_tres_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [TRES]
      properties:
        TRES: {$ref: '#/components/schemas/tres_list'}
    rollup_stats:
      description: The passes that sum up usage.
      type: object
      properties:
        hourly:
          type: object
          properties:
            count: {type: integer, format: int32}
            last_run: {type: integer, format: int64}
            duration:
              type: object
              properties:
                last: {type: integer, format: int64}
                max: {type: integer, format: int64}
                time: {type: integer, format: int64}
        daily:
          type: object
          properties:
            count: {type: integer, format: int32}
            last_run: {type: integer, format: int64}
            duration:
              type: object
              properties:
                last: {type: integer, format: int64}
                max: {type: integer, format: int64}
                time: {type: integer, format: int64}
        monthly:
          type: object
          properties:
            count: {type: integer, format: int32}
            last_run: {type: integer, format: int64}
            duration:
              type: object
              properties:
                last: {type: integer, format: int64}
                max: {type: integer, format: int64}
                time: {type: integer, format: int64}
    slurmdbd_ping:
      description: 'One controller, and whether it answers.'
      type: object
      required: [hostname, responding, latency, primary, status]
      properties:
        hostname: {type: string}
        responding: {type: boolean}
        latency: {type: integer, format: int64, description: In microseconds.}
        primary: {type: boolean}
        status: {type: string, x-since: 45}
    slurmdbd_ping_array: {type: array, items: {$ref: '#/components/schemas/slurmdbd_ping'}}
    stats_rec:
      description: The counters of accounting.
      type: object
      properties:
        time_start: {type: integer, format: int64, description: When counting began.}
        rollups: {$ref: '#/components/schemas/rollup_stats'}
        RPCs: {$ref: '#/components/schemas/stats_rpc_list'}
        users: {$ref: '#/components/schemas/stats_user_list'}
    stats_rpc:
      description: The requests to one route.
      type: object
      properties:
        rpc: {type: string}
        count: {type: integer, format: int32}
        time:
          type: object
          properties:
            average: {type: integer, format: int64, description: In microseconds.}
            total: {type: integer, format: int64, description: In microseconds.}
    stats_rpc_list: {type: array, items: {$ref: '#/components/schemas/stats_rpc'}}
    stats_user:
      description: The requests of one user.
      type: object
      properties:
        user: {type: string}
        count: {type: integer, format: int32}
        time:
          type: object
          properties:
            average: {type: integer, format: int64, description: In microseconds.}
            total: {type: integer, format: int64, description: In microseconds.}
    stats_user_list: {type: array, items: {$ref: '#/components/schemas/stats_user'}}
