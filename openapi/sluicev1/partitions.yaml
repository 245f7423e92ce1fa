paths:
  /sluice/v1/partitions:
    get:
      operationId: listPartitions
      tags: [partitions]
      summary: List partitions
      responses:
        '200':
          description: The partitions, in the configuration's order.
          content: {application/json: {schema: {$ref: '#/components/schemas/PartitionList'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/partitions/{name}:
    get:
      operationId: getPartition
      tags: [partitions]
      summary: Get one partition
      parameters: [{$ref: '#/components/parameters/Name'}]
      responses:
        '200':
          description: The partition.
          content: {application/json: {schema: {$ref: '#/components/schemas/Partition'}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: createPartition
      tags: [partitions]
      summary: Add a partition
      parameters: [{$ref: '#/components/parameters/Name'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Settings'}}}
      responses:
        '204': {description: The partition exists.}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deletePartition
      tags: [partitions]
      summary: Remove a partition that no job uses
      parameters: [{$ref: '#/components/parameters/Name'}]
      responses:
        '204': {description: The partition is gone.}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: updatePartition
      tags: [partitions]
      summary: Change a partition
      parameters: [{$ref: '#/components/parameters/Name'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Settings'}}}
      responses:
        '204': {description: The partition is changed.}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    PartitionList:
      type: object
      required: [partitions]
      properties:
        partitions: {type: array, items: {$ref: '#/components/schemas/Partition'}}
    Partition:
      type: object
      required: [name, state]
      properties:
        name: {type: string}
        state: {type: string, description: 'UP, DOWN, DRAIN or INACTIVE.'}
        default: {type: boolean}
        hidden: {type: boolean}
        usable: {type: boolean, description: The caller's groups may use the partition.}
        nodes: {type: string, description: A host list.}
        node_sets: {type: string}
        total_nodes: {type: integer, format: int32}
        total_cpus: {type: integer, format: int32}
        tres: {$ref: '#/components/schemas/Amounts'}
        billing_weights: {type: string}
        default_time: {$ref: '#/components/schemas/Limit'}
        max_time: {$ref: '#/components/schemas/Limit'}
        over_time_limit: {$ref: '#/components/schemas/Limit'}
        grace_time: {type: integer, format: int64, description: In seconds.}
        min_nodes: {type: integer, format: int32}
        max_nodes: {$ref: '#/components/schemas/Limit'}
        max_cpus_per_node: {$ref: '#/components/schemas/Limit'}
        max_cpus_per_socket: {$ref: '#/components/schemas/Limit'}
        default_memory_per_cpu: {$ref: '#/components/schemas/Limit'}
        default_memory_per_node: {$ref: '#/components/schemas/Limit'}
        max_memory_per_cpu: {$ref: '#/components/schemas/Limit'}
        max_memory_per_node: {$ref: '#/components/schemas/Limit'}
        job_defaults: {type: string, description: 'As in DefCpuPerGPU=2,DefMemPerGPU=1000.'}
        alloc_nodes: {type: string, description: The hosts that may submit. Absent for all.}
        allow_groups: {type: array, items: {type: string}, description: Absent for all.}
        allow_accounts: {type: array, items: {type: string}, description: Absent for all.}
        deny_accounts: {type: array, items: {type: string}}
        allow_qos: {type: array, items: {type: string}, description: Absent for all.}
        deny_qos: {type: array, items: {type: string}}
        qos: {type: string}
        alternate: {type: string}
        priority_tier: {type: integer, format: int32}
        priority_job_factor: {type: integer, format: int32}
        preempt_mode: {type: string}
        oversubscribe: {type: string, description: 'NO, EXCLUSIVE, YES:n or FORCE:n.'}
        exclusive_user: {type: boolean}
        root_only: {type: boolean}
        disable_root_jobs: {type: boolean}
        requires_reservation: {type: boolean}
        least_loaded: {type: boolean}
