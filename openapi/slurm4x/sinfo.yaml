components:
  schemas:
    sinfo_data:
      description: Nodes of one partition that are alike.
      type: object
      properties:
        port: {type: integer, format: int32}
        node:
          type: object
          properties:
            state: {$ref: '#/components/schemas/node_states'}
        nodes:
          type: object
          properties:
            allocated: {type: integer, format: int32}
            idle: {type: integer, format: int32}
            other: {type: integer, format: int32}
            total: {type: integer, format: int32}
            hostnames: {type: array, items: {type: string}}
            addresses: {type: array, items: {type: string}}
            nodes: {type: array, items: {type: string}}
        cpus:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
            allocated: {type: integer, format: int32}
            idle: {type: integer, format: int32}
            other: {type: integer, format: int32}
            total: {type: integer, format: int32}
            load:
              type: object
              properties:
                minimum: {type: integer, format: int32}
                maximum: {type: integer, format: int32}
            per_node:
              type: object
              properties:
                max: {$ref: '#/components/schemas/uint32_no_val_struct'}
        sockets:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
        cores:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
        threads:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
        disk:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
        memory:
          type: object
          properties:
            minimum: {type: integer, format: int64}
            maximum: {type: integer, format: int64}
            free:
              type: object
              properties:
                minimum: {$ref: '#/components/schemas/uint64_no_val_struct'}
                maximum: {$ref: '#/components/schemas/uint64_no_val_struct'}
            allocated: {type: integer, format: int64, description: Megabytes given to jobs.}
        weight:
          type: object
          properties:
            minimum: {type: integer, format: int32}
            maximum: {type: integer, format: int32}
        features:
          type: object
          properties:
            total: {type: string}
            active: {type: string}
        gres:
          type: object
          properties:
            total: {type: string}
            used: {type: string}
        cluster: {type: string}
        comment: {type: string, description: A free note.}
        extra: {type: string, description: Free text for other programs.}
        reason:
          type: object
          properties:
            description: {type: string}
            time: {type: integer, format: int64}
            user: {type: string, x-until: 44}
        reservation: {type: string}
        partition: {$ref: '#/components/schemas/partition_info'}
        reason_set_by_user: {type: string, x-since: 45}
        resource_spec:
          type: object
          x-since: 45
          properties:
            cpus: {type: string}
            memory: {type: integer, format: int64}
    sinfo_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        sinfo: {type: array, items: {$ref: '#/components/schemas/sinfo_data'}}
