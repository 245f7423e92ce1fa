paths:
  /slurmdb/v0.0.39/cluster/{cluster_name}:
    parameters:
      - {name: cluster_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_cluster
      summary: Remove a cluster
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_cluster_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_cluster
      summary: Get a cluster
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_clusters_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/clusters:
    get:
      operationId: slurmdb_get_clusters
      summary: List clusters
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_clusters_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_add_clusters
      summary: Add clusters
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_clusters_info'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/config:
    get:
      operationId: slurmdb_get_config
      summary: 'Get all that accounting holds, but for jobs'
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_config_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_set_config
      summary: 'Add or change accounts, users, QOS and associations together'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_set_config'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/diag:
    get:
      operationId: slurmdb_diag
      summary: Get the counters of accounting
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_diag'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/tres:
    post:
      operationId: slurmdb_update_tres
      summary: Track more resources
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_tres_update'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_tres
      summary: List the resources that are tracked
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_tres_info'}}}}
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
        flags: {type: array, items: {type: string, enum: [REGISTERING, MULTIPLE_SLURMD, FRONT_END, CRAY_NATIVE, FEDERATION, EXTERNAL]}}
        name: {type: string}
        nodes: {type: string}
        select_plugin: {type: string}
        associations:
          type: object
          properties:
            root: {$ref: '#/components/schemas/assoc_short_ptr'}
        rpc_version: {type: integer, format: int32}
        tres: {$ref: '#/components/schemas/tres_str'}
    cluster_rec_list: {type: array, items: {$ref: '#/components/schemas/cluster_rec'}}
    db_clusters_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        clusters: {$ref: '#/components/schemas/cluster_rec_list'}
    db_config_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        tres: {$ref: '#/components/schemas/tres_list'}
        accounts: {$ref: '#/components/schemas/account_list'}
        associations: {$ref: '#/components/schemas/assoc_list'}
        users: {$ref: '#/components/schemas/user_list'}
        qos: {$ref: '#/components/schemas/qos_list'}
        wckeys: {$ref: '#/components/schemas/wckey_list'}
        clusters: {$ref: '#/components/schemas/cluster_rec_list'}
    db_diag:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        statistics: {$ref: '#/components/schemas/stats_rec_ptr'}
    db_response_cluster_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        deleted_clusters: {type: array, items: {type: string}}
    db_set_config:
      description: All that accounting is to hold.
      type: object
      properties:
        clusters: {$ref: '#/components/schemas/cluster_rec_list'}
        TRES: {$ref: '#/components/schemas/tres_list'}
        accounts: {$ref: '#/components/schemas/account_list'}
        users: {$ref: '#/components/schemas/user_list'}
        qos: {$ref: '#/components/schemas/qos_list'}
        wckeys: {$ref: '#/components/schemas/wckey_list'}
        associations: {$ref: '#/components/schemas/assoc_list'}
    db_tres_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        tres: {$ref: '#/components/schemas/tres_list'}
        TRES: {allOf: [$ref: '#/components/schemas/tres_list'], x-go-name: TRESUpper}
    db_tres_update:
      description: The resources to track.
      type: object
      properties:
        tres: {$ref: '#/components/schemas/tres_list'}
    rollup_stats: {description: The passes that sum up usage., type: array, items: {$ref: '#/components/schemas/rollup_stats_entry'}}
    rollup_stats_entry:
      description: The passes that sum up usage.
      type: object
      properties:
        type: {type: string, enum: [internal, user, unknown]}
        last run: {type: integer, format: int32}
        max_cycle: {type: integer, format: int64}
        total_time: {type: integer, format: int64, description: In microseconds.}
        total_cycles: {type: integer, format: int64}
        mean_cycles: {type: integer, format: int64}
    rollup_stats_ptr: {$ref: '#/components/schemas/rollup_stats'}
    stats_rec:
      description: The counters of accounting.
      type: object
      properties:
        time_start: {type: integer, format: int64, description: When counting began.}
        rollups: {$ref: '#/components/schemas/rollup_stats_ptr'}
        RPCs: {$ref: '#/components/schemas/stats_rpc_list'}
        users: {$ref: '#/components/schemas/stats_user_list'}
    stats_rec_ptr: {$ref: '#/components/schemas/stats_rec'}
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
