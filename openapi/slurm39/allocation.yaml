components:
  schemas:
    job_res:
      description: What a job holds.
      type: object
      properties:
        nodes: {type: string}
        allocated_cores: {type: integer, format: int32}
        allocated_cpus: {type: integer, format: int32}
        allocated_hosts: {type: integer, format: int32}
        allocated_nodes: {$ref: '#/components/schemas/job_res_nodes'}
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
    job_res_nodes: {type: array, items: {$ref: '#/components/schemas/job_res_flat_node'}}
    job_res_ptr: {$ref: '#/components/schemas/job_res'}
