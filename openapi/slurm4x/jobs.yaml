paths:
  /slurm/v0.0.{version}/job/{job_id}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurm_get_job
      summary: Get a job from the queue
      parameters:
        - {name: update_time, in: query, schema: {type: string}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
        - {name: flags, in: query, schema: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_info_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_post_job
      summary: Change a job
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/job_desc_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_post_response'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_job
      summary: Cancel or signal a job
      parameters:
        - {name: signal, in: query, schema: {type: string}, description: 'A name, with or without SIG, or a number. Without one the job is cancelled.'}
        - {name: flags, in: query, schema: {type: string, enum: [BATCH_JOB, ARRAY_TASK, FULL_STEPS_ONLY, FULL_JOB, FEDERATION_REQUEUE, HURRY,
            OUT_OF_MEMORY, NO_SIBLING_JOBS, RESERVATION_JOB, VERBOSE, CRON_JOBS, WARNING_SENT]}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_kill_job_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/jobs:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_jobs
      summary: List the queue
      parameters:
        - {name: update_time, in: query, schema: {type: string}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
        - {name: flags, in: query, schema: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
        - {name: account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_info_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_jobs
      summary: Cancel or signal many jobs
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/kill_jobs_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_kill_jobs_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/jobs/state:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_jobs_state
      summary: List the states of jobs
      parameters:
        - {name: job_id, in: query, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_state_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/resources/{job_id}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurm_get_resources
      summary: Get where a job sits on its nodes
      x-since: 44
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resource_layout_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/job/{job_id}/requeue:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurm_get_job_requeue
      summary: Put a job back in the queue
      x-since: 45
      parameters:
        - {name: Incomplete, in: query, schema: {type: string}}
        - {name: Hold, in: query, schema: {type: string}, description: Hold the job once it is back in the queue.}
        - {name: SpecialExit, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_requeue_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/jobs/requeue:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurm_post_jobs_requeue
      summary: Put jobs back in the queue
      x-since: 45
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_jobs_requeue_query'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_jobs_requeue_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    acct_gather_profile: {type: array, items: {type: string, enum: [NOT_SET, NONE, ENERGY, LUSTRE, NETWORK, TASK]}}
    job_array_response_array: {type: array, items: {$ref: '#/components/schemas/job_array_response_msg_entry'}}
    job_array_response_msg_entry:
      description: How one job fared.
      type: object
      properties:
        job_id: {type: integer, format: int32}
        step_id: {type: string}
        error: {type: string, description: Slurm's phrase for this kind of error.}
        error_code: {type: integer, format: int32, description: Slurm's number for this kind of error.}
        why: {type: string, description: 'What was wrong, with the value and the limit.'}
    job_array_response_msg_ptr_list: {type: array, items: {$ref: '#/components/schemas/job_array_response_array'}}
    job_flags:
      type: array
      items: {type: string, enum: [KILL_INVALID_DEPENDENCY, NO_KILL_INVALID_DEPENDENCY, HAS_STATE_DIRECTORY, TESTING_BACKFILL,
          GRES_BINDING_ENFORCED, TEST_NOW_ONLY, SEND_JOB_ENVIRONMENT, SPREAD_JOB, PREFER_MINIMUM_NODE_COUNT, JOB_KILL_HURRY,
          SKIP_TRES_STRING_ACCOUNTING, SIBLING_CLUSTER_UPDATE_ONLY, HETEROGENEOUS_JOB, EXACT_TASK_COUNT_REQUESTED, EXACT_CPU_COUNT_REQUESTED,
          TESTING_WHOLE_NODE_BACKFILL, TOP_PRIORITY_JOB, ACCRUE_COUNT_CLEARED, GRES_BINDING_DISABLED, JOB_WAS_RUNNING, JOB_ACCRUE_TIME_RESET,
          CRON_JOB, EXACT_MEMORY_REQUESTED, USING_DEFAULT_ACCOUNT, USING_DEFAULT_PARTITION, USING_DEFAULT_QOS, USING_DEFAULT_WCKEY, DEPENDENT,
          MAGNETIC, PARTITION_ASSIGNED, BACKFILL_ATTEMPTED, SCHEDULING_ATTEMPTED, STEPMGR_ENABLED, EXTERNAL_JOB, SPREAD_SEGMENTS,
          CONSOLIDATE_SEGMENTS, EXPEDITED_REQUEUE, JOB_IMPLICIT_MAX_NODES]}
    job_info:
      description: 'A job in the queue, or the pending tasks of an array.'
      type: object
      properties:
        account: {type: string, description: The account that is charged.}
        accrue_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the job began to gain priority by age.}
        admin_comment: {type: string, description: A note that only operators may write.}
        allocating_node: {type: string, description: The host that the job was submitted from.}
        array_job_id: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'The id of the array, or 0 outside one.'}
        array_task_id: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: The index in the array. Unset unless the record is a single task.}
        array_max_tasks: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: How many tasks of the array may run at once; 0 is all.}
        array_task_string: {type: string, description: 'The pending indices that the record stands for, as in 4-9%2.'}
        association_id: {type: integer, format: int32}
        batch_features: {type: string, description: Features that the node of the script must have.}
        batch_flag: {type: boolean, description: The job runs a script. Otherwise it only holds resources for steps.}
        batch_host: {type: string, description: The node that runs the script.}
        flags: {$ref: '#/components/schemas/job_flags'}
        burst_buffer: {type: string}
        burst_buffer_state: {type: string}
        cluster: {type: string}
        cluster_features: {type: string}
        command: {type: string, description: The script's path at submission.}
        comment: {type: string, description: A free note.}
        container: {type: string, description: The path of an OCI bundle to run in.}
        container_id: {type: string}
        container_type: {type: string, x-since: 45}
        contiguous: {type: boolean, description: The nodes must be next to each other.}
        core_spec: {type: integer, format: int32}
        thread_spec: {type: integer, format: int32}
        cores_per_socket: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: Cores on each socket.}
        billable_tres: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: What the allocation is billed as.}
        cpus_per_task: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: CPUs for each task.}
        cpu_frequency_minimum: {$ref: '#/components/schemas/uint32_no_val_struct'}
        cpu_frequency_maximum: {$ref: '#/components/schemas/uint32_no_val_struct'}
        cpu_frequency_governor: {$ref: '#/components/schemas/uint32_no_val_struct'}
        cpus_per_tres: {type: string, description: 'CPUs for each generic resource, as in gres/gpu:2.'}
        cron: {type: string}
        deadline: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'The job is removed once it cannot end by then, in epoch seconds.'}
        delay_boot: {$ref: '#/components/schemas/uint32_no_val_struct'}
        dependency: {type: string, description: The conditions that are still unmet.}
        derived_exit_code: {allOf: [$ref: '#/components/schemas/process_exit_code_verbose'], description: The worst ending among the steps.}
        eligible_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'When no hold, dependency or begin time kept the job back any more.'}
        end_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'When the job ended, or else when its time limit will end it; 0 where that is not known.'}
        excluded_nodes: {type: string, description: Nodes that the job must not have.}
        exit_code: {allOf: [$ref: '#/components/schemas/process_exit_code_verbose'], description: How the script or the tasks ended.}
        extra: {type: string, description: Free text for other programs.}
        failed_node: {type: string, description: The node whose loss ended the job.}
        features: {type: string, description: 'The features that nodes must have, as in intel&(rack1|rack2).'}
        federation_origin: {type: string}
        federation_siblings_active: {type: string}
        federation_siblings_viable: {type: string}
        gres_detail: {allOf: [$ref: '#/components/schemas/job_info_gres_detail'], description: 'The generic resources held on each node, as in gpu:a100:2(IDX:0-1).'}
        group_id: {type: integer, format: int32}
        group_name: {type: string}
        het_job_id: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'The id of the first component of a heterogeneous job, or 0 outside one.'}
        het_job_id_set: {type: string, description: The ids of all the components.}
        het_job_offset: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'Which component this is, from 0.'}
        job_id: {type: integer, format: int32}
        job_resources: {allOf: [$ref: '#/components/schemas/job_res'], description: What the job holds on each node. Empty until it starts., x-since: 41}
        job_size_str: {$ref: '#/components/schemas/csv_string'}
        job_state: {allOf: [$ref: '#/components/schemas/job_state'], description: 'The state, with any flags after it.'}
        last_sched_evaluation: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the scheduler last knew the job's state.}
        licenses: {type: string, description: 'Licences, as in ansys:2,matlab.'}
        licenses_allocated: {type: string, description: The licences that the job holds., x-since: 43}
        mail_type: {allOf: [$ref: '#/components/schemas/job_mail_flags'], description: The events that are mailed.}
        mail_user: {type: string, description: Who is sent mail.}
        max_cpus: {$ref: '#/components/schemas/uint32_no_val_struct'}
        max_nodes: {$ref: '#/components/schemas/uint32_no_val_struct'}
        mcs_label: {type: string}
        memory_per_tres: {type: string, description: 'Megabytes for each generic resource, as in gres/gpu:1000.'}
        memory_update_delay: {type: integer, format: int32, x-since: 45}
        memory_update_margin: {type: integer, format: int32, x-since: 45}
        name: {type: string}
        network: {type: string}
        nodes: {type: string, description: A host list.}
        nice: {type: integer, format: int32, description: How much the priority is lowered.}
        tasks_per_core: {$ref: '#/components/schemas/uint16_no_val_struct'}
        tasks_per_tres: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: Tasks for each GPU.}
        tasks_per_node: {$ref: '#/components/schemas/uint16_no_val_struct'}
        tasks_per_socket: {$ref: '#/components/schemas/uint16_no_val_struct'}
        tasks_per_board: {$ref: '#/components/schemas/uint16_no_val_struct'}
        cpus: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'CPUs allocated, or else the least that the job needs.'}
        node_count: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'Nodes allocated, or else the least that the job needs.'}
        tasks: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: How many tasks there is room for.}
        partition: {type: string, description: 'A partition; until the job starts, perhaps several joined by commas.'}
        prefer: {type: string, description: Features to try before the required ones.}
        memory_per_cpu: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes for each CPU.}
        memory_per_node: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes on each node; 0 is all of it.}
        minimum_cpus_per_node: {$ref: '#/components/schemas/uint16_no_val_struct'}
        minimum_tmp_disk_per_node: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In megabytes.}
        preempt_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the job was chosen for preemption.}
        preemptable_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        pre_sus_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Seconds run before the present suspension.}
        hold: {type: boolean, description: The job may not start until it is released.}
        priority: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Higher goes first; 0 is held.}
        priority_by_partition: {allOf: [$ref: '#/components/schemas/priority_by_partition'], description: 'The priority in each partition, of a job that names several.', x-since: 42}
        profile: {$ref: '#/components/schemas/acct_gather_profile'}
        qos: {type: string}
        reboot: {type: boolean}
        required_nodes: {type: string, description: Nodes that the job must have.}
        required_switches: {type: integer, format: int32, description: The most leaf switches to spread over., x-since: 42}
        requeue: {type: boolean, description: The job may run again after preemption or the loss of a node.}
        resize_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        restart_cnt: {type: integer, format: int32, description: How many attempts came before this one.}
        resv_name: {type: string, description: The reservation that the job runs in.}
        scheduled_nodes: {type: string, description: Where a pending job is planned to run.}
        segment_size: {type: integer, format: int32, x-since: 43}
        selinux_context: {type: string}
        shared: {allOf: [$ref: '#/components/schemas/job_shared'], description: With whom nodes are shared. Empty for the partition's default., deprecated: true}
        step_id: {allOf: [$ref: '#/components/schemas/slurm_step_id'], x-since: 44}
        sockets_per_board: {type: integer, format: int32}
        sockets_per_node: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: Sockets on each node.}
        start_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'When the job started, or else when it is expected to; 0 where that is not known.'}
        state_description: {type: string, description: 'What went wrong, in a sentence.'}
        state_reason: {type: string, description: "Why the job waits or ended, in Slurm's word."}
        standard_input: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        standard_output: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        standard_error: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        stdin_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 43}
        stdout_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 43}
        stderr_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 43}
        submit_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the job was submitted.}
        submit_line: {type: string, description: The command line that submitted it., x-since: 44}
        suspend_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the present suspension began.}
        system_comment: {type: string, description: A note from the system.}
        time_limit: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
        time_minimum: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'The shortest time limit that the job accepts in order to start sooner, in minutes.'}
        threads_per_core: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: Threads used of each core.}
        tres_bind: {type: string}
        tres_freq: {type: string}
        tres_per_job: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_node: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_socket: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_task: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_req_str: {type: string, description: 'What the job asked for, as in cpu=4,mem=800M,node=1.'}
        tres_alloc_str: {type: string, description: What it was given.}
        user_id: {type: integer, format: int32}
        user_name: {type: string}
        maximum_switch_wait_time: {type: integer, format: int32, description: Seconds to wait for so few switches.}
        wckey: {type: string, description: 'A workload key, for accounting.'}
        current_working_directory: {type: string, description: Where the script runs.}
        power:
          type: object
          x-until: 44
          properties:
            flags: {type: array, items: {}, deprecated: true, x-until: 44}
        job_resources_flat: {allOf: [$ref: '#/components/schemas/job_res_flat'], description: What the job holds on each node. Empty until it starts., x-name: job_resources, x-until: 40}
        exclusive: {type: array, items: {type: string, enum: ['true', 'false', user, mcs, topo]}, x-until: 41}
        oversubscribe: {type: boolean, x-until: 41}
        minimum_switches: {type: integer, format: int32, description: The most leaf switches to spread over., x-until: 41}
        show_flags: {type: array, items: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}, x-until: 41}
    job_info_gres_detail: {type: array, items: {type: string}}
    job_info_msg:
      type: array
      items: {$ref: '#/components/schemas/job_info'}
      x-go-type: 'slurmjson.Stream[JobInfo]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    job_mail_flags:
      type: array
      items: {type: string, enum: [BEGIN, END, FAIL, REQUEUE, TIME=100%, TIME=90%, TIME=80%, TIME=50%, STAGE_OUT, ARRAY_TASKS, INVALID_DEPENDENCY]}
    job_shared: {type: array, items: {type: string, enum: [none, oversubscribe, user, mcs, topo]}}
    job_state:
      type: array
      items: {type: string, enum: [PENDING, RUNNING, SUSPENDED, COMPLETED, CANCELLED, FAILED, TIMEOUT, NODE_FAIL, PREEMPTED, BOOT_FAIL,
          DEADLINE, OUT_OF_MEMORY, LAUNCH_FAILED, REQUEUED, REQUEUE_HOLD, SPECIAL_EXIT, RESIZING, CONFIGURING, COMPLETING, STOPPED,
          RECONFIG_FAIL, POWER_UP_NODE, REVOKED, REQUEUE_FED, RESV_DEL_HOLD, SIGNALING, STAGE_OUT, EXPEDITING]}
    job_state_entry:
      description: A job's id and state alone.
      type: object
      properties:
        job_id: {type: string}
        state: {allOf: [$ref: '#/components/schemas/job_state'], description: 'The state, with any flags after it.'}
    job_state_list:
      type: array
      items: {$ref: '#/components/schemas/job_state_entry'}
      x-go-type: 'slurmjson.Stream[JobStateEntry]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    kill_jobs_msg:
      description: 'The jobs to signal, which match every field given.'
      type: object
      properties:
        account: {type: string}
        flags: {allOf: [$ref: '#/components/schemas/warn_flags'], description: 'BATCH_JOB signals the script alone, and FULL_JOB the script and its steps.'}
        job_name: {type: string}
        jobs: {$ref: '#/components/schemas/kill_jobs_msg_jobs_array'}
        partition: {type: string}
        qos: {type: string}
        reservation: {type: string}
        signal: {type: string, description: 'A name, with or without SIG, or a number. Without one the job is cancelled.'}
        job_state: {$ref: '#/components/schemas/job_state'}
        user_id: {type: string}
        user_name: {type: string}
        wckey: {type: string}
        nodes: {$ref: '#/components/schemas/hostlist_string'}
    kill_jobs_msg_jobs_array: {type: array, items: {type: string}}
    kill_jobs_resp_job:
      description: 'A job that could not be signalled, or with the flag VERBOSE any job.'
      type: object
      required: [step_id, job_id]
      properties:
        error:
          type: object
          properties:
            string: {type: string, description: Slurm's phrase for this kind of error.}
            code: {type: integer, format: int32, description: Slurm's number for this kind of error.}
            message: {type: string, description: 'What was wrong, with the value and the limit.'}
        step_id: {type: string}
        job_id: {$ref: '#/components/schemas/uint32_no_val_struct'}
        federation:
          type: object
          properties:
            sibling: {type: string}
    kill_jobs_resp_msg: {type: array, items: {$ref: '#/components/schemas/kill_jobs_resp_job'}}
    openapi_job_info_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [jobs, last_backfill, last_update]
      properties:
        jobs: {$ref: '#/components/schemas/job_info_msg'}
        last_backfill: {$ref: '#/components/schemas/uint64_no_val_struct'}
        last_update: {$ref: '#/components/schemas/uint64_no_val_struct'}
    openapi_job_post_response:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        results: {$ref: '#/components/schemas/job_array_response_array'}
    openapi_job_requeue_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [status]
      properties:
        status: {$ref: '#/components/schemas/job_array_response_array'}
    openapi_job_state_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        jobs: {$ref: '#/components/schemas/job_state_list'}
    openapi_jobs_requeue_query:
      description: The jobs to put back in the queue.
      type: object
      properties:
        flags: {type: array, items: {type: string, enum: [Incomplete, Hold, SpecialExit]}}
        jobs: {$ref: '#/components/schemas/selected_step_list'}
    openapi_jobs_requeue_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [status]
      properties:
        status: {$ref: '#/components/schemas/job_array_response_msg_ptr_list'}
    openapi_kill_job_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [status]
      properties:
        status: {allOf: [$ref: '#/components/schemas/kill_jobs_resp_msg'], x-since: 42}
    openapi_kill_jobs_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [status]
      properties:
        status: {$ref: '#/components/schemas/kill_jobs_resp_msg'}
    part_prio:
      description: A job's priority in one partition.
      type: object
      properties:
        partition: {type: string}
        priority: {type: integer, format: int32}
    priority_by_partition: {type: array, items: {$ref: '#/components/schemas/part_prio'}}
    process_exit_code_status: {type: array, items: {type: string, enum: [INVALID, PENDING, SUCCESS, ERROR, SIGNALED, CORE_DUMPED]}}
    process_exit_code_verbose:
      description: How a process ended.
      type: object
      properties:
        status: {$ref: '#/components/schemas/process_exit_code_status'}
        return_code: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: The exit code. Unset after a signal.}
        signal:
          type: object
          properties:
            id: {$ref: '#/components/schemas/uint16_no_val_struct'}
            name: {type: string}
    selected_step_list: {type: array, items: {type: string}}
    slurm_step_id:
      description: 'A step, or the whole of a job.'
      type: object
      properties:
        sluid: {type: string}
        job_id: {$ref: '#/components/schemas/uint32_no_val_struct'}
        step_het_component: {$ref: '#/components/schemas/uint32_no_val_struct'}
        step_id: {type: string}
    warn_flags:
      type: array
      items: {type: string, enum: [BATCH_JOB, ARRAY_TASK, FULL_STEPS_ONLY, FULL_JOB, FEDERATION_REQUEUE, HURRY, OUT_OF_MEMORY, NO_SIBLING_JOBS,
          RESERVATION_JOB, VERBOSE, CRON_JOBS, WARNING_SENT]}
