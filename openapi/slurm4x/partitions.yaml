paths:
  /slurm/v0.0.{version}/partition/{partition_name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: partition_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_partition
      summary: Get a partition
      parameters: &query
        - {name: update_time, in: query, schema: {type: string}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
        - {name: flags, in: query, schema: {type: string, enum: [ALL, DETAIL, MIXED, LOCAL, SIBLING, FEDERATION, FUTURE]}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_partition_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_partition
      summary: Remove a partition
      x-since: 45
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/partitions:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_partitions
      summary: List partitions
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_partition_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_post_partitions
      summary: Add or change partitions
      x-since: 45
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_partitions_mod_req'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    cr_type:
      type: array
      items: {type: string, enum: [NONE, CR_CPU_MEMORY, CR_CPU, CR_CORE_MEMORY, CR_CORE, CR_SOCKET_MEMORY, CR_SOCKET, CR_MEMORY,
          CR_ONE_TASK_PER_CORE, CR_CORE_DEFAULT_DIST_BLOCK, CR_NO_DIST_TOPO_BLOCK, CR_LLN, CR_PACK_NODES, LL_SHARED_GRES,
          MULTIPLE_SHARING_GRES_PJ, ENFORCE_BINDING_GRES, ONE_TASK_PER_SHARING_GRES]}
    cr_type_plain:
      type: array
      items: {type: string, enum: [CPU, SOCKET, CORE, BOARD, MEMORY, ONE_TASK_PER_CORE, PACK_NODES, CORE_DEFAULT_DIST_BLOCK, LLN, LINEAR]}
    openapi_partition_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [partitions, last_update]
      properties:
        partitions: {$ref: '#/components/schemas/partition_info_msg'}
        last_update: {$ref: '#/components/schemas/uint64_no_val_struct'}
    openapi_partitions_mod_req:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [partitions]
      properties:
        partitions: {$ref: '#/components/schemas/update_partition_msg_list'}
    oversubscribe_flags: {type: array, items: {type: string, enum: [force]}}
    partition_info:
      description: 'A set of nodes, with rules for the jobs that run there.'
      type: object
      properties:
        nodes:
          type: object
          properties:
            allowed_allocation: {type: string}
            configured: {type: string, description: A host list.}
            total: {type: integer, format: int32}
        accounts:
          type: object
          properties:
            allowed: {type: string, description: Names joined by commas. Empty for all.}
            deny: {type: string, description: Names joined by commas.}
        groups:
          type: object
          properties:
            allowed: {type: string, description: Names joined by commas. Empty for all.}
        qos:
          type: object
          properties:
            allowed: {type: string, description: Names joined by commas. Empty for all.}
            deny: {type: string, description: Names joined by commas.}
            assigned: {type: string, description: The QOS whose limits bind the partition's jobs.}
        alternate: {type: string, description: The partition that takes its jobs while it is closed.}
        tres:
          type: object
          properties:
            billing_weights: {type: string}
            configured: {type: string}
        cluster: {type: string}
        select_type: {allOf: [$ref: '#/components/schemas/cr_type'], x-since: 45}
        cpus:
          type: object
          properties:
            task_binding: {type: array, items: {type: string, enum: [CPU_BIND_TO_THREADS, CPU_BIND_TO_CORES, CPU_BIND_TO_SOCKETS,
                CPU_BIND_TO_LDOMS, CPU_BIND_NONE, CPU_BIND_OFF, VERBOSE]}, x-since: 45}
            total: {type: integer, format: int32}
            task_binding_number: {type: integer, format: int32, x-name: task_binding, x-until: 44}
        defaults:
          type: object
          properties:
            memory_per_cpu: {type: integer, format: int64, description: 'Megabytes, for each CPU or each node.', deprecated: true}
            partition_memory_per_cpu: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes for each CPU.}
            partition_memory_per_node: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes on each node.}
            time: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
            job: {type: string, description: 'As in DefCpuPerGPU=2,DefMemPerGPU=1000.'}
        flags: {type: array, items: {type: string, enum: [DEFAULT, HIDDEN, NO_ROOT, ROOT_ONLY, REQ_RESV, LLN, PDOI, DEFAULT_CLEAR,
            HIDDEN_CLEAR, NO_ROOT_CLEAR, ROOT_ONLY_CLEAR, REQ_RESV_CLEAR, LLN_CLEAR, PDOI_CLEAR]}, x-since: 45}
        partition:
          type: object
          properties:
            exclusive: {type: string, x-since: 45}
            oversubscribe: {type: string, x-since: 45}
            state: {$ref: '#/components/schemas/partition_states'}
        grace_time: {type: integer, format: int32, description: Seconds that a preempted job has left.}
        maximums:
          type: object
          properties:
            cpus_per_node: {$ref: '#/components/schemas/uint32_no_val_struct'}
            cpus_per_socket: {$ref: '#/components/schemas/uint32_no_val_struct'}
            memory_per_cpu: {type: integer, format: int64, description: 'Megabytes, for each CPU or each node.', deprecated: true}
            partition_memory_per_cpu: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes for each CPU.}
            partition_memory_per_node: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Megabytes on each node.}
            nodes: {$ref: '#/components/schemas/uint32_no_val_struct'}
            shares: {type: integer, format: int32, description: How many jobs may share a CPU., deprecated: true}
            oversubscribe:
              type: object
              properties:
                jobs: {type: integer, format: int32, description: How many jobs may share a CPU., deprecated: true}
                flags: {allOf: [$ref: '#/components/schemas/oversubscribe_flags'], deprecated: true}
            time: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
            over_time_limit: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: In minutes.}
        minimums:
          type: object
          properties:
            nodes: {type: integer, format: int32}
        name: {type: string}
        node_sets: {type: string}
        preempt_mode: {type: array, items: {type: string, enum: [CLUSTER_GLOBAL, DISABLED, SUSPEND, REQUEUE, CANCEL, PRIORITY]}, x-since: 45}
        priority:
          type: object
          properties:
            job_factor: {type: integer, format: int32, description: The partition's part in a job's priority.}
            tier: {type: integer, format: int32, description: 'Jobs of a higher tier go first, and may preempt.'}
        timeouts:
          type: object
          properties:
            resume: {$ref: '#/components/schemas/uint16_no_val_struct'}
            suspend: {$ref: '#/components/schemas/uint16_no_val_struct'}
        topology: {type: string, x-since: 43}
        suspend_time: {$ref: '#/components/schemas/uint32_no_val_struct'}
        select_type_plain: {allOf: [$ref: '#/components/schemas/cr_type_plain'], x-name: select_type, x-since: 41, x-until: 44}
    partition_info_msg: {type: array, items: {$ref: '#/components/schemas/partition_info'}}
    partition_states: {type: array, items: {type: string, enum: [INACTIVE, UNKNOWN, UP, DOWN, DRAIN]}}
    update_partition_msg_list: {type: array, items: {$ref: '#/components/schemas/partition_info'}}
