paths:
  /slurmdb/v0.0.39/diag:
    get:
      operationId: slurmdb_diag
      summary: Get the counters of accounting
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_diag'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/tres:
    get:
      operationId: slurmdb_get_tres
      summary: List the resources that are tracked
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_tres_info'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    db_diag:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        statistics: {$ref: '#/components/schemas/stats_rec_ptr'}
    db_tres_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        tres: {$ref: '#/components/schemas/tres_list'}
        TRES: {allOf: [$ref: '#/components/schemas/tres_list'], x-go-name: TRESUpper}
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
