paths:
  /slurm/v0.0.39/node/{node_name}:
    parameters:
      - {name: node_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_node
      summary: Get a node
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/nodes_response'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_update_node
      summary: Change a node
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/update_node_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_node
      summary: Remove a node that slurm.conf does not list
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/nodes:
    get:
      operationId: slurm_get_nodes
      summary: List nodes
      parameters:
        - {name: update_time, in: query, schema: {type: integer, format: int64}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/nodes_response'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    acct_gather_energy:
      description: "A node's use of energy, in watts and joules."
      type: object
      properties:
        average_watts: {type: integer, format: int32}
        base_consumed_energy: {type: integer, format: int64}
        consumed_energy: {type: integer, format: int64}
        current_watts: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: Unset where nothing measures it.}
        previous_consumed_energy: {type: integer, format: int64}
        last_collected: {type: integer, format: int64}
    acct_gather_energy_ptr: {$ref: '#/components/schemas/acct_gather_energy'}
    ext_sensors_data:
      description: Readings of outside sensors. Sluice has none.
      type: object
      properties:
        consumed_energy: {$ref: '#/components/schemas/uint64_no_val'}
        temperature: {$ref: '#/components/schemas/uint32_no_val'}
        energy_update_time: {type: integer, format: int64}
        current_watts: {type: integer, format: int32, description: Unset where nothing measures it.}
    ext_sensors_data_ptr: {$ref: '#/components/schemas/ext_sensors_data'}
    node:
      description: A compute node.
      type: object
      properties:
        architecture: {type: string}
        burstbuffer_network_address: {type: string}
        boards: {type: integer, format: int32}
        boot_time: {type: integer, format: int64, description: When the node last started.}
        cluster_name: {type: string}
        cores: {type: integer, format: int32, description: Cores on each socket.}
        specialized_cores: {type: integer, format: int32, description: Kept for the system.}
        cpu_binding: {type: integer, format: int32}
        cpu_load: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'The load average, times 100.'}
        free_mem: {allOf: [$ref: '#/components/schemas/uint64_no_val'], description: 'Megabytes, as the node last reported them.'}
        cpus: {type: integer, format: int32}
        effective_cpus: {type: integer, format: int32, description: The CPUs that jobs may have.}
        specialized_cpus: {type: string, description: Kept for the system.}
        energy: {$ref: '#/components/schemas/acct_gather_energy_ptr'}
        external_sensors: {$ref: '#/components/schemas/ext_sensors_data_ptr'}
        extra: {type: string, description: Free text for other programs.}
        power: {$ref: '#/components/schemas/power_mgmt_data_ptr'}
        features: {allOf: [$ref: '#/components/schemas/csv_list'], description: The features that the node can have.}
        active_features: {allOf: [$ref: '#/components/schemas/csv_list'], description: Those that it has now.}
        gres: {type: string, description: 'Generic resources, as in gpu:a100:2.'}
        gres_drained: {type: string}
        gres_used: {type: string, description: 'Those given to jobs, as in gpu:a100:1(IDX:0).'}
        last_busy: {type: integer, format: int64, description: When it last ran a job.}
        mcs_label: {type: string}
        specialized_memory: {type: integer, format: int64, description: Megabytes kept for the system.}
        name: {type: string}
        next_state_after_reboot: {type: array, items: {type: string, enum: [INVALID, UNKNOWN, DOWN, IDLE, ALLOCATED, ERROR, MIXED, FUTURE,
            PERFCTRS, RESERVED, UNDRAIN, CLOUD, RESUME, DRAIN, COMPLETING, NOT_RESPONDING, POWERED_DOWN, FAIL, POWERING_UP, MAINTENANCE,
            REBOOT_REQUESTED, REBOOT_CANCELED, POWERING_DOWN, DYNAMIC_FUTURE, REBOOT_ISSUED, PLANNED, INVALID_REG, POWER_DOWN, POWER_UP,
            POWER_DRAIN, DYNAMIC_NORM]}}
        address: {type: string}
        hostname: {type: string}
        state: {type: array, items: {type: string, enum: [INVALID, UNKNOWN, DOWN, IDLE, ALLOCATED, ERROR, MIXED, FUTURE, PERFCTRS, RESERVED,
            UNDRAIN, CLOUD, RESUME, DRAIN, COMPLETING, NOT_RESPONDING, POWERED_DOWN, FAIL, POWERING_UP, MAINTENANCE, REBOOT_REQUESTED,
            REBOOT_CANCELED, POWERING_DOWN, DYNAMIC_FUTURE, REBOOT_ISSUED, PLANNED, INVALID_REG, POWER_DOWN, POWER_UP, POWER_DRAIN,
            DYNAMIC_NORM]}, description: 'The state, with any flags after it.'}
        operating_system: {type: string}
        owner: {type: string}
        partitions: {$ref: '#/components/schemas/csv_list'}
        port: {type: integer, format: int32}
        real_memory: {type: integer, format: int64, description: Megabytes in all.}
        comment: {type: string, description: A free note.}
        reason: {type: string, description: Why the node is out of service.}
        reason_changed_at: {type: integer, format: int64}
        reason_set_by_user: {type: string}
        resume_after: {$ref: '#/components/schemas/uint64_no_val'}
        reservation: {type: string}
        alloc_memory: {type: integer, format: int64, description: Megabytes given to jobs.}
        alloc_cpus: {type: integer, format: int32, description: CPUs given to jobs.}
        alloc_idle_cpus: {type: integer, format: int32, description: CPUs that no job has.}
        tres_used: {type: string, description: Those given to jobs.}
        tres_weighted: {type: number, format: double}
        slurmd_start_time: {type: integer, format: int64, description: When its agent last started.}
        sockets: {type: integer, format: int32}
        threads: {type: integer, format: int32, description: Threads on each core.}
        temporary_disk: {type: integer, format: int32, description: In megabytes.}
        weight: {type: integer, format: int32, description: Nodes of lower weight are used first.}
        tres: {type: string, description: 'All its resources, as in cpu=8,mem=16000M.'}
        version: {type: string}
    nodes:
      type: array
      items: {$ref: '#/components/schemas/node'}
      x-go-type: 'slurmjson.Stream[Node]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    nodes_response:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        nodes: {$ref: '#/components/schemas/nodes'}
    power_mgmt_data:
      description: A node's power caps. Sluice sets none.
      type: object
      properties:
        maximum_watts: {$ref: '#/components/schemas/uint32_no_val'}
        current_watts: {type: integer, format: int32, description: Unset where nothing measures it.}
        total_energy: {type: integer, format: int64}
        new_maximum_watts: {type: integer, format: int32}
        peak_watts: {type: integer, format: int32}
        lowest_watts: {type: integer, format: int32}
        new_job_time: {type: integer, format: int64}
        state: {type: integer, format: int32}
        time_start_day: {type: integer, format: int64}
    power_mgmt_data_ptr: {$ref: '#/components/schemas/power_mgmt_data'}
    update_node_msg:
      description: What to change in nodes.
      type: object
      properties:
        comment: {type: string, description: A free note.}
        cpu_bind: {type: integer, format: int32}
        extra: {type: string, description: Free text for other programs.}
        features: {allOf: [$ref: '#/components/schemas/csv_list'], description: The features that the node can have.}
        features_act: {allOf: [$ref: '#/components/schemas/csv_list'], description: Those that it has now.}
        gres: {type: string, description: 'Generic resources, as in gpu:a100:2.'}
        address: {$ref: '#/components/schemas/hostlist_string'}
        hostname: {$ref: '#/components/schemas/hostlist_string'}
        name: {allOf: [$ref: '#/components/schemas/hostlist_string'], description: 'The nodes, as names or host lists.'}
        state: {type: array, items: {type: string, enum: [INVALID, UNKNOWN, DOWN, IDLE, ALLOCATED, ERROR, MIXED, FUTURE, PERFCTRS, RESERVED,
            UNDRAIN, CLOUD, RESUME, DRAIN, COMPLETING, NOT_RESPONDING, POWERED_DOWN, FAIL, POWERING_UP, MAINTENANCE, REBOOT_REQUESTED,
            REBOOT_CANCELED, POWERING_DOWN, DYNAMIC_FUTURE, REBOOT_ISSUED, PLANNED, INVALID_REG, POWER_DOWN, POWER_UP, POWER_DRAIN,
            DYNAMIC_NORM]}, description: 'DRAIN, UNDRAIN, RESUME, IDLE, DOWN or FAIL.'}
        reason: {type: string, description: Why the node is out of service.}
        reason_uid: {type: string}
        resume_after: {$ref: '#/components/schemas/uint32_no_val'}
        weight: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: Nodes of lower weight are used first.}
