paths:
  /slurm/v0.0.39/partition/{partition_name}:
    parameters:
      - {name: partition_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_partition
      summary: Get a partition
      parameters: &query
        - {name: update_time, in: query, schema: {type: integer, format: int64}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/partitions_response'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/partitions:
    get:
      operationId: slurm_get_partitions
      summary: List partitions
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/partitions_response'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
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
        cpus:
          type: object
          properties:
            task_binding: {type: integer, format: int32}
            total: {type: integer, format: int32}
        defaults:
          type: object
          properties:
            memory_per_cpu: {type: integer, format: int64, description: 'Megabytes, for each CPU or each node.'}
            time: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: In minutes.}
            job: {type: string, description: 'As in DefCpuPerGPU=2,DefMemPerGPU=1000.'}
        grace_time: {type: integer, format: int32, description: Seconds that a preempted job has left.}
        maximums:
          type: object
          properties:
            cpus_per_node: {$ref: '#/components/schemas/uint32_no_val'}
            cpus_per_socket: {$ref: '#/components/schemas/uint32_no_val'}
            memory_per_cpu: {type: integer, format: int64, description: 'Megabytes, for each CPU or each node.'}
            nodes: {$ref: '#/components/schemas/uint32_no_val'}
            shares: {type: integer, format: int32, description: How many jobs may share a CPU.}
            time: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: In minutes.}
            over_time_limit: {allOf: [$ref: '#/components/schemas/uint16_no_val'], description: In minutes.}
        minimums:
          type: object
          properties:
            nodes: {type: integer, format: int32}
        name: {type: string}
        node_sets: {type: string}
        priority:
          type: object
          properties:
            job_factor: {type: integer, format: int32, description: The partition's part in a job's priority.}
            tier: {type: integer, format: int32, description: 'Jobs of a higher tier go first, and may preempt.'}
        timeouts:
          type: object
          properties:
            resume: {$ref: '#/components/schemas/uint16_no_val'}
            suspend: {$ref: '#/components/schemas/uint16_no_val'}
        suspend_time: {$ref: '#/components/schemas/uint32_no_val'}
    partition_info_array: {type: array, items: {$ref: '#/components/schemas/partition_info'}}
    partitions_response:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        partitions: {$ref: '#/components/schemas/partition_info_array'}
