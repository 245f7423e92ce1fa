paths:
  /slurm/v0.0.{version}/job/allocate:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurm_post_job_allocate
      summary: Ask for an allocation
      x-since: 41
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/job_alloc_req'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_alloc_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/job/submit:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurm_post_job_submit
      summary: Submit a batch job
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/job_submit_req'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_submit_response'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    cpu_binding_flags:
      type: array
      items: {type: string, enum: [CPU_BIND_TO_THREADS, CPU_BIND_TO_CORES, CPU_BIND_TO_SOCKETS, CPU_BIND_TO_LDOMS, CPU_BIND_NONE,
          CPU_BIND_RANK, CPU_BIND_MAP, CPU_BIND_MASK, CPU_BIND_LDRANK, CPU_BIND_LDMAP, CPU_BIND_LDMASK, VERBOSE,
          CPU_BIND_ONE_THREAD_PER_CORE]}
    cron_entry:
      description: When a recurring job runs.
      type: object
      properties:
        flags: {$ref: '#/components/schemas/cron_entry_flags'}
        minute: {type: string}
        hour: {type: string}
        day_of_month: {type: string}
        month: {type: string}
        day_of_week: {type: string}
        specification: {type: string}
        command: {type: string}
        line:
          type: object
          properties:
            start: {type: integer, format: int32}
            end: {type: integer, format: int32}
    cron_entry_flags: {type: array, items: {type: string, enum: [WILD_MINUTE, WILD_HOUR, WILD_DAY_OF_MONTH, WILD_MONTH, WILD_DAY_OF_WEEK]}}
    job_alloc_req:
      type: object
      properties:
        hetjob: {$ref: '#/components/schemas/job_desc_msg_list'}
        job: {$ref: '#/components/schemas/job_desc_msg'}
    job_desc_msg:
      description: 'A job to submit, or what to change in one. A field that is not acted on is named in a warning.'
      type: object
      properties:
        account: {type: string, description: The account that is charged.}
        account_gather_frequency: {type: string}
        admin_comment: {type: string, description: A note that only operators may write.}
        allocation_node_list: {type: string}
        allocation_node_port: {type: integer, format: int32}
        argv: {allOf: [$ref: '#/components/schemas/string_array'], description: "The script's name, then its arguments."}
        array: {type: string, description: 'The indices of an array, and how many may run at once, as in 0-99:2%4.'}
        batch_features: {type: string, description: Features that the node of the script must have.}
        begin_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'The earliest start, in epoch seconds.'}
        flags: {$ref: '#/components/schemas/job_flags'}
        burst_buffer: {type: string}
        clusters: {type: string}
        cluster_constraint: {type: string}
        comment: {type: string, description: A free note.}
        contiguous: {type: boolean, description: The nodes must be next to each other.}
        container: {type: string, description: The path of an OCI bundle to run in.}
        container_id: {type: string}
        container_type: {type: string, x-since: 45}
        core_specification: {type: integer, format: int32}
        thread_specification: {type: integer, format: int32}
        cpu_binding: {type: string}
        cpu_binding_flags: {$ref: '#/components/schemas/cpu_binding_flags'}
        cpu_frequency: {type: string, description: The frequency or governor for steps.}
        cpus_per_tres: {type: string, description: 'CPUs for each generic resource, as in gres/gpu:2.'}
        crontab: {$ref: '#/components/schemas/cron_entry'}
        deadline: {type: integer, format: int64, description: 'The job is removed once it cannot end by then, in epoch seconds.'}
        delay_boot: {type: integer, format: int32}
        dependency: {type: string, description: 'What the job waits for, as in afterok:12:13.'}
        end_time: {type: integer, format: int64}
        environment: {allOf: [$ref: '#/components/schemas/string_array'], description: "The job's variables, each as NAME=value."}
        rlimits:
          type: object
          properties:
            cpu: {$ref: '#/components/schemas/uint64_no_val_struct'}
            fsize: {$ref: '#/components/schemas/uint64_no_val_struct'}
            data: {$ref: '#/components/schemas/uint64_no_val_struct'}
            stack: {$ref: '#/components/schemas/uint64_no_val_struct'}
            core: {$ref: '#/components/schemas/uint64_no_val_struct'}
            rss: {$ref: '#/components/schemas/uint64_no_val_struct'}
            nproc: {$ref: '#/components/schemas/uint64_no_val_struct'}
            nofile: {$ref: '#/components/schemas/uint64_no_val_struct'}
            memlock: {$ref: '#/components/schemas/uint64_no_val_struct'}
            as: {$ref: '#/components/schemas/uint64_no_val_struct'}
        excluded_nodes: {allOf: [$ref: '#/components/schemas/csv_string'], description: Nodes that the job must not have.}
        extra: {type: string, description: Free text for other programs.}
        constraints: {type: string, description: 'The features that nodes must have, as in intel&(rack1|rack2).'}
        group_id: {type: string}
        hetjob_group: {type: integer, format: int32}
        immediate: {type: boolean}
        job_id: {type: integer, format: int32}
        kill_on_node_fail: {type: boolean, description: End the job when any of its nodes is lost.}
        licenses: {type: string, description: 'Licences, as in ansys:2,matlab.'}
        mail_type: {allOf: [$ref: '#/components/schemas/job_mail_flags'], description: The events that are mailed.}
        mail_user: {type: string, description: Who is sent mail.}
        mcs_label: {type: string}
        memory_binding: {type: string}
        memory_binding_type: {$ref: '#/components/schemas/memory_binding_type'}
        memory_per_tres: {type: string, description: 'Megabytes for each generic resource, as in gres/gpu:1000.'}
        memory_update_margin: {type: integer, format: int32, x-since: 45}
        memory_update_delay: {type: integer, format: int32, x-since: 45}
        name: {type: string}
        network: {type: string}
        nice: {type: integer, format: int32, description: How much the priority is lowered.}
        tasks: {type: integer, format: int32, description: How many tasks there is room for.}
        oom_kill_step: {type: integer, format: int32, x-since: 42}
        open_mode: {allOf: [$ref: '#/components/schemas/open_mode'], description: What happens to an output file that exists.}
        reserve_ports: {type: integer, format: int32}
        overcommit: {type: boolean, description: "Take one task's CPUs on each node, however many tasks run there."}
        partition: {type: string, description: 'A partition; until the job starts, perhaps several joined by commas.'}
        distribution_plane_size: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], x-since: 41}
        prefer: {type: string, description: Features to try before the required ones.}
        hold: {type: boolean, description: The job may not start until it is released.}
        priority: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Higher goes first; 0 is held.}
        profile: {$ref: '#/components/schemas/acct_gather_profile'}
        qos: {type: string}
        reboot: {type: boolean}
        required_nodes: {allOf: [$ref: '#/components/schemas/csv_string'], description: Nodes that the job must have.}
        requeue: {type: boolean, description: The job may run again after preemption or the loss of a node.}
        reservation: {type: string}
        script: {type: string, description: 'The text of the batch script. Its #SBATCH lines count, and a field wins over a line.'}
        shared: {allOf: [$ref: '#/components/schemas/job_shared'], description: With whom nodes are shared. Empty for the partition's default.}
        site_factor: {type: integer, format: int32}
        spank_environment: {$ref: '#/components/schemas/string_array'}
        step_id: {allOf: [$ref: '#/components/schemas/slurm_step_id'], x-since: 44}
        distribution: {type: string, description: 'How steps lay out their tasks, as in block:cyclic.'}
        time_limit: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
        time_minimum: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'The shortest time limit that the job accepts in order to start sooner, in minutes.'}
        tres_bind: {type: string}
        tres_freq: {type: string}
        tres_per_job: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_node: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_socket: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        tres_per_task: {type: string, description: 'Generic resources, as in gres/gpu:a100:2.'}
        user_id: {type: string, description: 'Not acted on, since a job belongs to whoever submits it.'}
        wait_all_nodes: {type: boolean}
        kill_warning_flags: {allOf: [$ref: '#/components/schemas/warn_flags'], description: 'With BATCH_JOB the signal goes to the script, and not to its steps.'}
        kill_warning_signal: {type: string, description: A signal to send before the time limit.}
        kill_warning_delay: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: How many seconds before.}
        current_working_directory: {type: string, description: Where the script runs.}
        cpus_per_task: {type: integer, format: int32, description: CPUs for each task.}
        minimum_cpus: {type: integer, format: int32, description: The fewest CPUs in all.}
        maximum_cpus: {type: integer, format: int32}
        nodes: {type: string, description: 'How many nodes, as in 2 or 2-4.'}
        minimum_nodes: {type: integer, format: int32}
        maximum_nodes: {type: integer, format: int32}
        minimum_boards_per_node: {type: integer, format: int32}
        minimum_sockets_per_board: {type: integer, format: int32}
        sockets_per_node: {type: integer, format: int32, description: Sockets on each node.}
        cores_per_socket: {type: integer, format: int32, description: Cores on each socket., x-since: 45}
        threads_per_core: {type: integer, format: int32, description: Threads used of each core.}
        tasks_per_node: {type: integer, format: int32}
        tasks_per_socket: {type: integer, format: int32}
        tasks_per_core: {type: integer, format: int32}
        tasks_per_board: {type: integer, format: int32}
        ntasks_per_tres: {type: integer, format: int32, description: Tasks for each GPU.}
        minimum_cpus_per_node: {type: integer, format: int32}
        memory_per_cpu: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes for each CPU.}
        memory_per_node: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes on each node; 0 is all of it.}
        temporary_disk_per_node: {type: integer, format: int32, description: In megabytes.}
        selinux_context: {type: string}
        required_switches: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: The most leaf switches to spread over.}
        segment_size: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], x-since: 41}
        standard_error: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        standard_input: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        standard_output: {type: string, description: 'A file name, which may hold patterns such as %j.'}
        wait_for_switch: {type: integer, format: int32, description: Seconds to wait for so few switches.}
        wckey: {type: string, description: 'A workload key, for accounting.'}
        x11: {$ref: '#/components/schemas/x11_flags'}
        x11_magic_cookie: {type: string}
        x11_target_host: {type: string}
        x11_target_port: {type: integer, format: int32}
        power_flags: {type: array, items: {}, deprecated: true, x-until: 44}
        distribution_plane_size_plain: {type: integer, format: int32, x-name: distribution_plane_size, x-until: 40}
        exclusive: {type: array, items: {type: string, enum: ['true', 'false', user, mcs, topo]}, x-until: 41}
        oversubscribe: {type: boolean, x-until: 41}
        resv_mpi_ports: {type: integer, format: int32, x-until: 41}
        cores_per_socket_early: {type: integer, format: int32, description: Cores on each socket., x-name: cores_per_socket, x-until: 40}
    job_desc_msg_list: {type: array, items: {$ref: '#/components/schemas/job_desc_msg'}}
    job_submit_req:
      description: A submission. The script may stand here or inside the job.
      type: object
      properties:
        script: {type: string, description: 'The text of the batch script. Its #SBATCH lines count, and a field wins over a line.'}
        jobs: {allOf: [$ref: '#/components/schemas/job_desc_msg_list'], description: 'The components of a heterogeneous job, in place of job.'}
        job: {$ref: '#/components/schemas/job_desc_msg'}
    job_submit_result:
      description: 'The outcome of a submission, once more.'
      type: object
      properties:
        job_id: {type: integer, format: int32}
        step_id: {type: string}
        error_code: {type: integer, format: int32, description: Slurm's number for this kind of error.}
        error: {type: string, description: Slurm's phrase for this kind of error.}
        job_submit_user_msg: {type: string, description: 'The warnings, as text for the user.'}
    memory_binding_type: {type: array, items: {type: string, enum: [NONE, RANK, MAP, MASK, LOCAL, VERBOSE, SORT, PREFER]}}
    open_mode: {type: array, items: {type: string, enum: [APPEND, TRUNCATE]}}
    openapi_job_alloc_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        job_id: {type: integer, format: int32}
        job_submit_user_msg: {type: string}
    openapi_job_submit_response:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        job_id: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        step_id: {type: string}
        job_submit_user_msg: {type: string}
        result: {allOf: [$ref: '#/components/schemas/job_submit_result'], x-until: 41, x-go-type-skip-optional-pointer: false}
    x11_flags: {type: array, items: {type: string, enum: [FORWARD_ALL_NODES, BATCH_NODE, FIRST_NODE, LAST_NODE]}}
