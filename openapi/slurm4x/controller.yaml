paths:
  /slurm/v0.0.{version}/diag:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_diag
      summary: Get the controller's counters
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_diag_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/licenses:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_licenses
      summary: List licences
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_licenses_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/ping:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_ping
      summary: Learn which controllers answer
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_ping_array_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/reconfigure:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_reconfigure
      summary: Read the configuration again
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    bf_exit_fields:
      description: How many passes ended for each cause.
      type: object
      properties:
        end_job_queue: {type: integer, format: int32}
        bf_max_job_start: {type: integer, format: int32}
        bf_max_job_test: {type: integer, format: int32}
        bf_max_time: {type: integer, format: int32}
        bf_node_space_size: {type: integer, format: int32}
        state_changed: {type: integer, format: int32}
    controller_ping:
      description: 'One controller, and whether it answers.'
      type: object
      required: [responding, primary]
      properties:
        hostname: {type: string}
        responding: {type: boolean, x-since: 42}
        latency: {type: integer, format: int64, description: In microseconds.}
        primary: {type: boolean, x-since: 42}
        status: {type: string, x-since: 45}
        pinged: {type: string, description: UP or DOWN., deprecated: true, x-until: 44}
        mode: {type: string, description: primary or backup., deprecated: true, x-until: 44}
    controller_ping_array: {type: array, items: {$ref: '#/components/schemas/controller_ping'}}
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
        Nodes: {type: string, x-since: 44}
    licenses: {type: array, items: {$ref: '#/components/schemas/license'}}
    openapi_diag_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [statistics]
      properties:
        statistics: {$ref: '#/components/schemas/stats_msg'}
    openapi_licenses_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [licenses, last_update]
      properties:
        licenses: {$ref: '#/components/schemas/licenses'}
        last_update: {$ref: '#/components/schemas/uint64_no_val_struct'}
    openapi_ping_array_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [pings]
      properties:
        pings: {$ref: '#/components/schemas/controller_ping_array'}
    schedule_exit_fields:
      description: How many passes ended for each cause.
      type: object
      properties:
        end_job_queue: {type: integer, format: int32}
        default_queue_depth: {type: integer, format: int32}
        max_job_start: {type: integer, format: int32}
        max_rpc_cnt: {type: integer, format: int32}
        max_sched_time: {type: integer, format: int32}
        licenses: {type: integer, format: int32}
    stats_msg:
      description: The controller's counters. Durations are in microseconds.
      type: object
      properties:
        req_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the counters were read.}
        req_time_start: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When counting began.}
        server_thread_count: {type: integer, format: int32, description: Goroutines in the controller.}
        agent_queue_size: {type: integer, format: int32}
        agent_count: {type: integer, format: int32}
        agent_thread_count: {type: integer, format: int32}
        dbd_agent_queue_size: {type: integer, format: int32, description: 'Always 0, since accounting is written with the queue.'}
        gettimeofday_latency: {type: integer, format: int32}
        schedule_cycle_max: {type: integer, format: int32}
        schedule_cycle_last: {type: integer, format: int32}
        schedule_cycle_sum: {type: integer, format: int64}
        schedule_cycle_total: {type: integer, format: int32, description: How many passes there were.}
        schedule_cycle_mean: {type: integer, format: int64}
        schedule_cycle_mean_depth: {type: integer, format: int64}
        schedule_cycle_per_minute: {type: integer, format: int64}
        schedule_cycle_depth: {type: integer, format: int32}
        schedule_exit: {$ref: '#/components/schemas/schedule_exit_fields'}
        schedule_queue_length: {type: integer, format: int32}
        jobs_submitted: {type: integer, format: int32}
        jobs_started: {type: integer, format: int32}
        jobs_completed: {type: integer, format: int32}
        jobs_canceled: {type: integer, format: int32}
        jobs_failed: {type: integer, format: int32}
        jobs_pending: {type: integer, format: int32}
        jobs_running: {type: integer, format: int32}
        job_states_ts: {$ref: '#/components/schemas/uint64_no_val_struct'}
        bf_backfilled_jobs: {type: integer, format: int32}
        bf_last_backfilled_jobs: {type: integer, format: int32}
        bf_backfilled_het_jobs: {type: integer, format: int32}
        bf_cycle_counter: {type: integer, format: int32, description: How many passes there were.}
        bf_cycle_mean: {type: integer, format: int64}
        bf_depth_mean: {type: integer, format: int64}
        bf_depth_mean_try: {type: integer, format: int64}
        bf_cycle_sum: {type: integer, format: int64}
        bf_cycle_last: {type: integer, format: int32}
        bf_cycle_max: {type: integer, format: int32}
        bf_exit: {$ref: '#/components/schemas/bf_exit_fields'}
        bf_last_depth: {type: integer, format: int32}
        bf_last_depth_try: {type: integer, format: int32}
        bf_depth_sum: {type: integer, format: int32}
        bf_depth_try_sum: {type: integer, format: int32}
        bf_queue_len: {type: integer, format: int32}
        bf_queue_len_mean: {type: integer, format: int64}
        bf_queue_len_sum: {type: integer, format: int32}
        bf_table_size: {type: integer, format: int32}
        bf_table_size_sum: {type: integer, format: int32}
        bf_table_size_mean: {type: integer, format: int64}
        bf_when_last_cycle: {$ref: '#/components/schemas/uint64_no_val_struct'}
        bf_active: {type: boolean}
        rpcs_by_message_type: {$ref: '#/components/schemas/stats_msg_rpcs_by_type'}
        rpcs_by_user: {$ref: '#/components/schemas/stats_msg_rpcs_by_user'}
        pending_rpcs: {$ref: '#/components/schemas/stats_msg_rpcs_queue'}
        pending_rpcs_by_hostlist: {$ref: '#/components/schemas/stats_msg_rpcs_dump'}
        parts_packed: {type: integer, format: int32, deprecated: true, x-until: 44}
    stats_msg_rpc_dump:
      description: Messages that wait to be sent to nodes. Sluice queues none.
      type: object
      required: [type_id, message_type, count]
      properties:
        type_id: {type: integer, format: int32}
        message_type: {type: string}
        count: {$ref: '#/components/schemas/hostlist_string'}
    stats_msg_rpc_queue:
      description: Messages that wait to be sent to nodes. Sluice queues none.
      type: object
      required: [type_id, message_type, count]
      properties:
        type_id: {type: integer, format: int32}
        message_type: {type: string}
        count: {type: integer, format: int32}
    stats_msg_rpc_type:
      description: The requests to one route.
      type: object
      required: [type_id, message_type, count, queued, dropped, cycle_last, cycle_max, total_time, average_time]
      properties:
        type_id: {type: integer, format: int32}
        message_type: {type: string}
        count: {type: integer, format: int32}
        queued: {type: integer, format: int32}
        dropped: {type: integer, format: int64}
        cycle_last: {type: integer, format: int32}
        cycle_max: {type: integer, format: int32}
        total_time: {type: integer, format: int64, description: In microseconds.}
        average_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: In microseconds., x-since: 41}
        average_time_plain: {type: integer, format: int64, description: In microseconds., x-name: average_time, x-until: 40}
    stats_msg_rpc_user:
      description: The requests of one user.
      type: object
      required: [user_id, user, count, total_time, average_time]
      properties:
        user_id: {type: integer, format: int32}
        user: {type: string}
        count: {type: integer, format: int32}
        total_time: {type: integer, format: int64, description: In microseconds.}
        average_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: In microseconds., x-since: 41}
        average_time_plain: {type: integer, format: int64, description: In microseconds., x-name: average_time, x-until: 40}
    stats_msg_rpcs_by_type: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_type'}}
    stats_msg_rpcs_by_user: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_user'}}
    stats_msg_rpcs_dump: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_dump'}}
    stats_msg_rpcs_queue: {type: array, items: {$ref: '#/components/schemas/stats_msg_rpc_queue'}}
