paths:
  /slurm/v0.0.{version}/node/{node_name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: node_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_node
      summary: Get a node
      parameters: &query
        - {name: update_time, in: query, schema: {type: string}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
        - {name: flags, in: query, schema: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_nodes_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_post_node
      summary: Change a node
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/update_node_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_node
      summary: Remove a node that slurm.conf does not list
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/new/node:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurm_post_new_node
      summary: Add a node that slurm.conf does not list
      x-since: 44
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_create_node_req'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/nodes:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_nodes
      summary: List nodes
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_nodes_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_post_nodes
      summary: Change nodes
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/update_node_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    openapi_create_node_req:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [node_conf]
      properties:
        node_conf: {type: string, description: A NodeName line of slurm.conf.}
    acct_gather_energy:
      description: "A node's use of energy, in watts and joules."
      type: object
      properties:
        average_watts: {type: integer, format: int32}
        base_consumed_energy: {type: integer, format: int64}
        consumed_energy: {type: integer, format: int64}
        current_watts: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Unset where nothing measures it.}
        previous_consumed_energy: {type: integer, format: int64}
        last_collected: {type: integer, format: int64}
    node:
      description: A compute node.
      type: object
      properties:
        architecture: {type: string}
        burstbuffer_network_address: {type: string}
        boards: {type: integer, format: int32}
        boot_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When the node last started.}
        tls_cert_last_renewal: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], x-since: 43}
        cert_flags: {type: array, items: {type: string, enum: [TOKEN_SET]}, x-since: 43}
        cluster_name: {type: string}
        cores: {type: integer, format: int32, description: Cores on each socket.}
        specialized_cores: {type: integer, format: int32, description: Kept for the system.}
        cpu_binding: {type: integer, format: int32}
        cpu_load: {type: integer, format: int32, description: 'The load average, times 100.'}
        free_mem: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: 'Megabytes, as the node last reported them.'}
        cpus: {type: integer, format: int32}
        effective_cpus: {type: integer, format: int32, description: The CPUs that jobs may have.}
        specialized_cpus: {type: string, description: Kept for the system.}
        energy: {$ref: '#/components/schemas/acct_gather_energy'}
        extra: {type: string, description: Free text for other programs.}
        features: {allOf: [$ref: '#/components/schemas/csv_string'], description: The features that the node can have.}
        active_features: {allOf: [$ref: '#/components/schemas/csv_string'], description: Those that it has now.}
        gpu_spec: {type: string, x-since: 41}
        gres: {type: string, description: 'Generic resources, as in gpu:a100:2.'}
        gres_drained: {type: string}
        gres_used: {type: string, description: 'Those given to jobs, as in gpu:a100:1(IDX:0).'}
        instance_id: {type: string}
        instance_type: {type: string}
        last_busy: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When it last ran a job.}
        mcs_label: {type: string}
        specialized_memory: {type: integer, format: int64, description: Megabytes kept for the system.}
        name: {type: string}
        next_state_after_reboot: {$ref: '#/components/schemas/node_states'}
        address: {type: string}
        hostname: {type: string}
        state: {allOf: [$ref: '#/components/schemas/node_states'], description: 'The state, with any flags after it.'}
        operating_system: {type: string}
        owner: {type: string}
        partitions: {$ref: '#/components/schemas/csv_string'}
        port: {type: integer, format: int32}
        real_memory: {type: integer, format: int64, description: Megabytes in all.}
        res_cores_per_gpu: {type: integer, format: int32, x-since: 41}
        comment: {type: string, description: A free note.}
        reason: {type: string, description: Why the node is out of service.}
        reason_changed_at: {$ref: '#/components/schemas/uint64_no_val_struct'}
        reason_set_by_user: {type: string}
        resume_after: {$ref: '#/components/schemas/uint64_no_val_struct'}
        reservation: {type: string}
        suspend_time: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], x-since: 45}
        alloc_memory: {type: integer, format: int64, description: Megabytes given to jobs.}
        alloc_cpus: {type: integer, format: int32, description: CPUs given to jobs.}
        alloc_idle_cpus: {type: integer, format: int32, description: CPUs that no job has.}
        tres_used: {type: string, description: Those given to jobs.}
        slurmd_start_time: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: When its agent last started.}
        sockets: {type: integer, format: int32}
        threads: {type: integer, format: int32, description: Threads on each core.}
        temporary_disk: {type: integer, format: int32, description: In megabytes.}
        weight: {type: integer, format: int32, description: Nodes of lower weight are used first.}
        topology: {type: string, x-since: 43}
        tres: {type: string, description: 'All its resources, as in cpu=8,mem=16000M.'}
        version: {type: string}
        external_sensors: {type: object, deprecated: true, x-until: 44}
        power: {type: object, deprecated: true, x-until: 44}
        tres_weighted: {type: number, format: double, deprecated: true, x-until: 44}
    node_cr_type: {type: array, items: {type: string, enum: [AVAILABLE, ONE_ROW, RESERVED]}}
    node_states:
      type: array
      items: {type: string, enum: [INVALID, UNKNOWN, DOWN, IDLE, ALLOCATED, ERROR, MIXED, FUTURE, RESERVED, UNDRAIN, CLOUD, RESUME, DRAIN,
          COMPLETING, NOT_RESPONDING, POWERED_DOWN, FAIL, POWERING_UP, MAINTENANCE, REBOOT_REQUESTED, REBOOT_CANCELED, POWERING_DOWN,
          DYNAMIC_FUTURE, REBOOT_ISSUED, PLANNED, INVALID_REG, POWER_DOWN, POWER_UP, POWER_DRAIN, DYNAMIC_NORM, EXTERNAL, POWER_DOWN_ASAP,
          POWER_DOWN_FORCE, BLOCKED]}
    nodes:
      type: array
      items: {$ref: '#/components/schemas/node'}
      x-go-type: 'slurmjson.Stream[Node]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    openapi_nodes_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [nodes, last_update]
      properties:
        nodes: {$ref: '#/components/schemas/nodes'}
        last_update: {$ref: '#/components/schemas/uint64_no_val_struct'}
    update_node_msg:
      description: What to change in nodes.
      type: object
      properties:
        comment: {type: string, description: A free note.}
        cpu_bind: {type: integer, format: int32}
        extra: {type: string, description: Free text for other programs.}
        features: {allOf: [$ref: '#/components/schemas/csv_string'], description: The features that the node can have.}
        features_act: {allOf: [$ref: '#/components/schemas/csv_string'], description: Those that it has now.}
        gres: {type: string, description: 'Generic resources, as in gpu:a100:2.'}
        address: {$ref: '#/components/schemas/hostlist_string'}
        hostname: {$ref: '#/components/schemas/hostlist_string'}
        name: {allOf: [$ref: '#/components/schemas/hostlist_string'], description: 'The nodes, as names or host lists.'}
        state: {allOf: [$ref: '#/components/schemas/node_states'], description: 'DRAIN, UNDRAIN, RESUME, IDLE, DOWN or FAIL.'}
        reason: {type: string, description: Why the node is out of service.}
        reason_uid: {type: string, deprecated: true}
        resume_after: {$ref: '#/components/schemas/uint32_no_val_struct'}
        topology_str: {type: string, x-since: 43}
        weight: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Nodes of lower weight are used first.}
