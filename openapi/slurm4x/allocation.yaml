components:
  schemas:
    job_res:
      description: What a job holds.
      type: object
      required: [cpus, threads_per_core]
      properties:
        select_type: {allOf: [$ref: '#/components/schemas/cr_type'], x-since: 45}
        nodes:
          type: object
          properties:
            count: {type: integer, format: int32}
            select_type: {$ref: '#/components/schemas/node_cr_type'}
            list: {type: string}
            whole: {type: boolean, description: The job has its nodes to itself.}
            allocation: {$ref: '#/components/schemas/job_res_nodes'}
        cpus: {type: integer, format: int32}
        threads_per_core: {allOf: [$ref: '#/components/schemas/uint16_no_val_struct'], description: Threads used of each core.}
        select_type_plain: {allOf: [$ref: '#/components/schemas/cr_type_plain'], x-name: select_type, x-until: 44}
    job_res_core:
      description: Whether the job holds one core.
      type: object
      required: [index, status]
      properties:
        index: {type: integer, format: int32}
        status: {$ref: '#/components/schemas/job_res_core_status'}
    job_res_core_array: {type: array, items: {$ref: '#/components/schemas/job_res_core'}}
    job_res_core_status: {type: array, items: {type: string, enum: [INVALID, UNALLOCATED, ALLOCATED, IN_USE]}}
    job_res_flat:
      description: What a job holds.
      type: object
      properties:
        nodes: {type: string, description: A host list.}
        allocated_cores: {type: integer, format: int32}
        allocated_cpus: {type: integer, format: int32}
        allocated_hosts: {type: integer, format: int32}
        allocated_nodes: {type: array, items: {$ref: '#/components/schemas/job_res_flat_node'}}
    job_res_flat_node:
      description: What a job holds on one node.
      type: object
      properties:
        sockets: {type: object, additionalProperties: {$ref: '#/components/schemas/job_res_flat_socket'}}
        nodename: {type: string}
        cpus_used: {type: integer, format: int32}
        memory_used: {type: integer, format: int64}
        memory_allocated: {type: integer, format: int64, description: Megabytes given to jobs.}
    job_res_flat_socket:
      description: The cores of one socket.
      type: object
      properties:
        cores: {type: object, additionalProperties: {type: string}}
    job_res_node:
      description: What a job holds on one node.
      type: object
      required: [index, name, sockets]
      properties:
        index: {type: integer, format: int32}
        name: {type: string}
        cpus:
          type: object
          properties:
            count: {type: integer, format: int32}
            used: {type: integer, format: int32}
        memory:
          type: object
          properties:
            used: {type: integer, format: int64}
            allocated: {type: integer, format: int64, description: Megabytes given to jobs.}
        sockets: {$ref: '#/components/schemas/job_res_socket_array'}
    job_res_nodes: {type: array, items: {$ref: '#/components/schemas/job_res_node'}}
    job_res_socket:
      description: The cores of one socket.
      type: object
      required: [index, cores]
      properties:
        index: {type: integer, format: int32}
        cores: {$ref: '#/components/schemas/job_res_core_array'}
    job_res_socket_array: {type: array, items: {$ref: '#/components/schemas/job_res_socket'}}
    node_gres_layout:
      description: The generic resources of one kind that a job holds on a node.
      type: object
      required: [name]
      properties:
        name: {type: string}
        type: {type: string}
        count: {type: integer, format: int64}
        index: {type: string, description: 'Which devices, as in 0-1.'}
    node_gres_layout_list: {type: array, items: {$ref: '#/components/schemas/node_gres_layout'}}
    node_resource_layout:
      description: Where a job sits on one node.
      type: object
      required: [node]
      properties:
        node: {type: string}
        sockets_per_node: {type: integer, format: int32, description: Sockets on each node.}
        cores_per_socket: {type: integer, format: int32, description: Cores on each socket.}
        mem_alloc: {type: integer, format: int64, description: Megabytes given to jobs.}
        core_bitmap: {type: string, description: 'The cores that the job holds, as a hexadecimal mask.'}
        channel: {$ref: '#/components/schemas/uint32_no_val_struct'}
        gres: {$ref: '#/components/schemas/node_gres_layout_list'}
    node_resource_layout_list: {type: array, items: {$ref: '#/components/schemas/node_resource_layout'}}
    openapi_resource_layout_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [nodes]
      properties:
        nodes: {$ref: '#/components/schemas/node_resource_layout_list'}
