paths:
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
    get:
      operationId: slurmdb_get_tres
      summary: List the resources that are tracked
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_tres_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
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
