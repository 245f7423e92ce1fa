paths:
  /slurm/v0.0.39/job/{job_id}:
    parameters:
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurm_get_job
      summary: Get a job from the queue
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/jobs_response'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_update_job
      summary: Change a job
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/job_desc_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/job_update_response'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_cancel_job
      summary: Cancel or signal a job
      parameters:
        - {name: signal, in: query, schema: {type: string, enum: [HUP, INT, QUIT, ABRT, KILL, ALRM, TERM, USR1, USR2, URG, CONT, STOP, TSTP,
            TTIN, TTOU]}, description: 'A name, with or without SIG, or a number. Without one the job is cancelled.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/jobs:
    get:
      operationId: slurm_get_jobs
      summary: List the queue
      parameters:
        - {name: update_time, in: query, schema: {type: integer, format: int64}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/jobs_response'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    exit_signal:
      description: The signal that killed a process.
      type: object
      properties:
        signal_id: {type: integer, format: int32}
        name: {type: string}
    job_array_response_msg: {type: array, items: {$ref: '#/components/schemas/job_array_response_msg_entry'}}
    job_array_response_msg_entry:
      description: How one job fared.
      type: object
      properties:
        job_id: {type: integer, format: int32}
        error_code: {type: integer, format: int32, description: Slurm's number for this kind of error.}
        error: {type: string, description: Slurm's phrase for this kind of error.}
        why: {type: string, description: 'What was wrong, with the value and the limit.'}
    job_array_response_msg_ptr: {$ref: '#/components/schemas/job_array_response_msg'}
    job_exclusive: {type: array, items: {type: string, enum: ['true', 'false', user, mcs]}}
    job_exit_code:
      description: How a process ended.
      type: object
      properties:
        status: {type: string}
        return_code: {type: integer, format: int32, description: 'The exit code, or -127 where there is none.'}
        signal: {allOf: [$ref: '#/components/schemas/exit_signal'], x-go-type-skip-optional-pointer: false}
    job_info:
      description: 'A job in the queue, or the pending tasks of an array.'
      type: object
      properties:
        account: {type: string, description: The account that is charged.}
        accrue_time: {type: integer, format: int64, description: When the job began to gain priority by age.}
        admin_comment: {type: string, description: A note that only operators may write.}
        allocating_node: {type: string, description: The host that the job was submitted from.}
        array_job_id: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'The id of the array, or 0 outside one.'}
        array_task_id: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: The index in the array. Unset unless the record is a single task.}
        array_max_tasks: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: How many tasks of the array may run at once; 0 is all.}
        array_task_string: {type: string, description: 'The pending indices that the record stands for, as in 4-9%2.'}
        association_id: {type: integer, format: int32}
        batch_features: {type: string, description: Features that the node of the script must have.}
        batch_flag: {type: boolean, description: The job runs a script. Otherwise it only holds resources for steps.}
        batch_host: {type: string, description: The node that runs the script.}
        flags: {type: array, items: {type: string, enum: [KILL_INVALID_DEPENDENCY, NO_KILL_INVALID_DEPENDENCY, HAS_STATE_DIRECTORY,
            TESTING_BACKFILL, GRES_BINDING_ENFORCED, TEST_NOW_ONLY, SEND_JOB_ENVIRONMENT, SPREAD_JOB, PREFER_MINIMUM_NODE_COUNT,
            JOB_KILL_HURRY, SKIP_TRES_STRING_ACCOUNTING, SIBLING_CLUSTER_UPDATE_ONLY, HETEROGENEOUS_JOB, EXACT_TASK_COUNT_REQUESTED,
            EXACT_CPU_COUNT_REQUESTED, TESTING_WHOLE_NODE_BACKFILL, TOP_PRIORITY_JOB, ACCRUE_COUNT_CLEARED, GRED_BINDING_DISABLED,
            JOB_WAS_RUNNING, JOB_ACCRUE_TIME_RESET, CRON_JOB, EXACT_MEMORY_REQUESTED, JOB_RESIZED, USING_DEFAULT_ACCOUNT,
            USING_DEFAULT_PARTITION, USING_DEFAULT_QOS, USING_DEFAULT_WCKEY, DEPENDENT, MAGNETIC, PARTITION_ASSIGNED, BACKFILL_ATTEMPTED,
            SCHEDULING_ATTEMPTED, SAVE_BATCH_SCRIPT]}}
        burst_buffer: {type: string}
        burst_buffer_state: {type: string}
        cluster: {type: string}
        cluster_features: {type: string}
        command: {type: string, description: The script's path at submission.}
        comment: {type: string, description: A free note.}
        container: {type: string, description: The path of an OCI bundle to run in.}
        container_id: {type: string}
        contiguous: {type: boolean, description: The nodes must be next to each other.}
        core_spec: {type: integer, format: int32}
        thread_spec: {type: integer, format: int32}
        cores_per_socket: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: Cores on each socket.}
        billable_tres: {allOf: [$ref: '#/components/schemas/float64_no_val'], description: What the allocation is billed as.}
        cpus_per_task: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: CPUs for each task.}
        cpu_frequency_minimum: {$ref: '#/components/schemas/uint32_no_val'}
        cpu_frequency_maximum: {$ref: '#/components/schemas/uint32_no_val'}
        cpu_frequency_governor: {$ref: '#/components/schemas/uint32_no_val'}
        cpus_per_tres: {type: string, description: 'CPUs for each generic resource, as in gres/gpu:2.'}
        cron: {type: string}
        deadline: {type: integer, format: int64, description: 'The job is removed once it cannot end by then, in epoch seconds.'}
        delay_boot: {$ref: '#/components/schemas/uint32_no_val'}
        dependency: {type: string, description: The conditions that are still unmet.}
        derived_exit_code: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'A wait status, such as 768 for the exit code 3.'}
        eligible_time: {type: integer, format: int64, description: 'When no hold, dependency or begin time kept the job back any more.'}
        end_time: {type: integer, format: int64, description: 'When the job ended, or else when its time limit will end it; 0 where that is not known.'}
        excluded_nodes: {type: string, description: Nodes that the job must not have.}
        exit_code: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'A wait status, such as 768 for the exit code 3.'}
        extra: {type: string, description: Free text for other programs.}
        failed_node: {type: string, description: The node whose loss ended the job.}
        features: {type: string, description: 'The features that nodes must have, as in intel&(rack1|rack2).'}
        federation_origin: {type: string}
        federation_siblings_active: {type: string}
        federation_siblings_viable: {type: string}
        gres_detail: {allOf: [$ref: '#/components/schemas/job_info_gres_detail'], description: 'The generic resources held on each node, as in gpu:a100:2(IDX:0-1).'}
        group_id: {type: integer, format: int32}
        group_name: {type: string}
        het_job_id: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'The id of the first component of a heterogeneous job, or 0 outside one.'}
        het_job_id_set: {type: string, description: The ids of all the components.}
        het_job_offset: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'Which component this is, from 0.'}
        job_id: {type: integer, format: int32}
        job_resources: {allOf: [$ref: '#/components/schemas/job_res_ptr'], description: What the job holds on each node. Empty until it starts.}
        job_size_str: {$ref: '#/components/schemas/csv_list'}
        job_state: {type: string, description: The state.}
        last_sched_evaluation: {type: integer, format: int64, description: When the scheduler last knew the job's state.}
        licenses: {type: string, description: 'Licences, as in ansys:2,matlab.'}
        mail_type: {type: array, items: {type: string, enum: [BEGIN, END, FAIL, REQUEUE, TIME=100%, TIME=90%, TIME=80%, TIME=50%, STAGE_OUT,
            ARRAY_TASKS, INVALID_DEPENDENCY]}, description: The events that are mailed.}
        mail_user: {type: string, description: Who is sent mail.}
        max_cpus: {$ref: '#/components/schemas/uint32_no_val'}
        max_nodes: {$ref: '#/components/schemas/uint32_no_val'}
        mcs_label: {type: string}
        memory_per_tres: {type: string, description: 'Megabytes for each generic resource, as in gres/gpu:1000.'}
        name: {type: string}
        network: {type: string}
        nodes: {type: string, description: A host list.}
        nice: {type: integer, format: int32, description: How much the priority is lowered.}
        tasks_per_core: {$ref: '#/components/schemas/uint16_no_val'}
        tasks_per_tres: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: Tasks for each GPU.}
        tasks_per_node: {$ref: '#/components/schemas/uint16_no_val'}
        tasks_per_socket: {$ref: '#/components/schemas/uint16_no_val'}
        tasks_per_board: {$ref: '#/components/schemas/uint16_no_val'}
        cpus: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'CPUs allocated, or else the least that the job needs.'}
        node_count: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'Nodes allocated, or else the least that the job needs.'}
        tasks: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: How many tasks there is room for.}
        partition: {type: string, description: 'A partition; until the job starts, perhaps several joined by commas.'}
        prefer: {type: string, description: Features to try before the required ones.}
        memory_per_cpu: {allOf: [$ref: '#/components/schemas/job_mem_per_cpu'], description: Megabytes for each CPU.}
        memory_per_node: {allOf: [$ref: '#/components/schemas/job_mem_per_node'], description: Megabytes on each node; 0 is all of it.}
        minimum_cpus_per_node: {$ref: '#/components/schemas/uint16_no_val'}
        minimum_tmp_disk_per_node: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: In megabytes.}
        power:
          type: object
          properties:
            flags: {type: array, items: {type: string, enum: [EQUAL_POWER]}}
        preempt_time: {type: integer, format: int64, description: When the job was chosen for preemption.}
        preemptable_time: {type: integer, format: int64}
        pre_sus_time: {type: integer, format: int64, description: Seconds run before the present suspension.}
        hold: {type: boolean, description: The job may not start until it is released.}
        priority: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: Higher goes first; 0 is held.}
        profile: {type: array, items: {type: string, enum: [NOT_SET, NONE, ENERGY, LUSTRE, NETWORK, TASK]}}
        qos: {type: string}
        reboot: {type: boolean}
        required_nodes: {type: string, description: Nodes that the job must have.}
        minimum_switches: {type: integer, format: int32, description: The most leaf switches to spread over.}
        requeue: {type: boolean, description: The job may run again after preemption or the loss of a node.}
        resize_time: {type: integer, format: int64}
        restart_cnt: {type: integer, format: int32, description: How many attempts came before this one.}
        resv_name: {type: string, description: The reservation that the job runs in.}
        scheduled_nodes: {type: string, description: Where a pending job is planned to run.}
        selinux_context: {type: string}
        shared: {type: array, items: {type: string, enum: [none, oversubscribe, user, mcs]}, description: With whom nodes are shared. Empty for the partition's default.}
        exclusive: {$ref: '#/components/schemas/job_exclusive'}
        oversubscribe: {type: boolean}
        show_flags: {type: array, items: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
        sockets_per_board: {type: integer, format: int32}
        sockets_per_node: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: Sockets on each node.}
        start_time: {type: integer, format: int64, description: 'When the job started, or else when it is expected to; 0 where that is not known.'}
        state_description: {type: string, description: 'What went wrong, in a sentence.'}
        state_reason: {type: string, description: "Why the job waits or ended, in Slurm's word."}
        standard_error: {type: string, description: 'The whole path, with the patterns filled in.'}
        standard_input: {type: string, description: 'The whole path, with the patterns filled in.'}
        standard_output: {type: string, description: 'The whole path, with the patterns filled in.'}
        submit_time: {type: integer, format: int64, description: When the job was submitted.}
        suspend_time: {type: integer, format: int64, description: When the present suspension began.}
        system_comment: {type: string, description: A note from the system.}
        time_limit: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: In minutes.}
        time_minimum: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'The shortest time limit that the job accepts in order to start sooner, in minutes.'}
        threads_per_core: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: Threads used of each core.}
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
    job_info_gres_detail: {type: array, items: {type: string}}
    job_info_msg:
      type: array
      items: {$ref: '#/components/schemas/job_info'}
      x-go-type: 'slurmjson.Stream[JobInfo]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    job_mem_per_cpu: {$ref: '#/components/schemas/uint64_no_val'}
    job_mem_per_node: {$ref: '#/components/schemas/uint64_no_val'}
    job_update_response:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        results: {$ref: '#/components/schemas/job_array_response_msg_ptr'}
    jobs_response:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        jobs: {$ref: '#/components/schemas/job_info_msg'}
    slurm_step_id:
      description: 'A step, or the whole of a job.'
      type: object
      properties:
        job_id: {type: integer, format: int32}
        step_het_component: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        step_id: {type: string}
