paths:
  /slurm/v0.0.39/diag:
    get:
      operationId: slurm_diag
      summary: Get the controller's counters
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/diag'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/licenses:
    get:
      operationId: slurm_slurmctld_get_licenses
      summary: List licences
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/licenses_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/ping:
    get:
      operationId: slurm_ping
      summary: Learn which controllers answer
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/pings'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    controller_ping:
      description: 'One controller, and whether it answers.'
      type: object
      properties:
        hostname: {type: string}
        pinged: {type: string, description: UP or DOWN.}
        latency: {type: integer, format: int64, description: In microseconds.}
        mode: {type: string, description: primary or backup.}
    controller_ping_array: {type: array, items: {$ref: '#/components/schemas/controller_ping'}}
    diag:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        statistics: {$ref: '#/components/schemas/stats_msg'}
    license:
      description: A pool of licences.
      type: object
      properties:
        LicenseName: {type: string}
        Total: {type: integer, format: int32}
        Used: {type: integer, format: int32}
        Free: {type: integer, format: int32}
        Remote: {type: boolean}
        Reserved: {type: integer, format: int32, description: Held by reservations.}
        LastConsumed: {type: integer, format: int32}
        LastDeficit: {type: integer, format: int32}
        LastUpdate: {type: integer, format: int64}
    licenses: {type: array, items: {$ref: '#/components/schemas/license'}}
    licenses_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        licenses: {$ref: '#/components/schemas/licenses'}
    pings:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        pings: {$ref: '#/components/schemas/controller_ping_array'}
    stats_msg:
      description: The controller's counters. Durations are in microseconds.
      type: object
      properties:
        parts_packed: {type: integer, format: int32}
        req_time: {type: integer, format: int64, description: When the counters were read.}
        req_time_start: {type: integer, format: int64, description: When counting began.}
        server_thread_count: {type: integer, format: int32, description: Goroutines in the controller.}
        agent_queue_size: {type: integer, format: int32}
        agent_count: {type: integer, format: int32}
        agent_thread_count: {type: integer, format: int32}
        dbd_agent_queue_size: {type: integer, format: int32, description: 'Always 0, since accounting is written with the queue.'}
        gettimeofday_latency: {type: integer, format: int32}
        schedule_cycle_max: {type: integer, format: int32}
        schedule_cycle_last: {type: integer, format: int32}
        schedule_cycle_total: {type: integer, format: int32, description: How many passes there were.}
        schedule_cycle_mean: {type: integer, format: int64}
        schedule_cycle_mean_depth: {type: integer, format: int64}
        schedule_cycle_per_minute: {type: integer, format: int64}
        schedule_queue_length: {type: integer, format: int32}
        jobs_submitted: {type: integer, format: int32}
        jobs_started: {type: integer, format: int32}
        jobs_completed: {type: integer, format: int32}
        jobs_canceled: {type: integer, format: int32}
        jobs_failed: {type: integer, format: int32}
        jobs_pending: {type: integer, format: int32}
        jobs_running: {type: integer, format: int32}
        job_states_ts: {type: integer, format: int64}
        bf_backfilled_jobs: {type: integer, format: int32}
        bf_last_backfilled_jobs: {type: integer, format: int32}
        bf_backfilled_het_jobs: {type: integer, format: int32}
        bf_cycle_counter: {type: integer, format: int32, description: How many passes there were.}
        bf_cycle_mean: {type: integer, format: int64}
        bf_depth_mean: {type: integer, format: int64}
        bf_depth_mean_try: {type: integer, format: int64}
        bf_cycle_sum: {type: integer, format: int64}
        bf_cycle_last: {type: integer, format: int32}
        bf_last_depth: {type: integer, format: int32}
        bf_last_depth_try: {type: integer, format: int32}
        bf_depth_sum: {type: integer, format: int32}
        bf_depth_try_sum: {type: integer, format: int32}
        bf_queue_len: {type: integer, format: int32}
        bf_queue_len_mean: {type: integer, format: int64}
        bf_queue_len_sum: {type: integer, format: int32}
        bf_table_size: {type: integer, format: int32}
        bf_table_size_mean: {type: integer, format: int64}
        bf_when_last_cycle: {type: integer, format: int64}
        bf_active: {type: boolean}
        rpcs_by_message_type: {$ref: '#/components/schemas/stats_msg_rpcs_by_type'}
        rpcs_by_user: {$ref: '#/components/schemas/stats_msg_rpcs_by_user'}
    stats_msg_rpc_type:
      description: The requests to one route.
      type: object
      properties:
        message_type: {type: string}
        type_id: {type: integer, format: int32}
        count: {type: integer, format: int64}
        average_time: {type: integer, format: int64, description: In microseconds.}
        total_time: {type: integer, format: int64, description: In microseconds.}
    stats_msg_rpc_user:
      description: The requests of one user.
      type: object
      properties:
        user: {type: string}
        user_id: {type: integer, format: int32}
        count: {type: integer, format: int64}
        average_time: {type: integer, format: int64, description: In microseconds.}
        total_time: {type: integer, format: int64, description: In microseconds.}
    stats_msg_rpcs_by_type: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_type'}}
    stats_msg_rpcs_by_user: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_user'}}
