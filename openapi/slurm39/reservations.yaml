paths:
  /slurm/v0.0.39/reservation/{reservation_name}:
    parameters:
      - {name: reservation_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_reservation
      summary: Get a reservation
      parameters: &query
        - {name: update_time, in: query, schema: {type: integer, format: int64}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/reservations_response'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.39/reservations:
    get:
      operationId: slurm_get_reservations
      summary: List reservations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/reservations_response'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    reservation_core_spec:
      description: The cores reserved on one node.
      type: object
      properties:
        node: {type: string}
        core: {type: string}
    reservation_info:
      description: 'Nodes, cores or licences set aside for a time.'
      type: object
      properties:
        accounts: {type: string}
        burst_buffer: {type: string}
        core_count: {type: integer, format: int32}
        core_specializations: {$ref: '#/components/schemas/reservation_info_core_spec'}
        end_time: {type: integer, format: int64}
        features: {type: string}
        flags: {type: array, items: {type: string, enum: [MAINT, NO_MAINT, DAILY, NO_DAILY, WEEKLY, NO_WEEKLY, IGNORE_JOBS, NO_IGNORE_JOBS,
            ANY_NODES, STATIC, NO_STATIC, PART_NODES, NO_PART_NODES, OVERLAP, SPEC_NODES, FIRST_CORES, TIME_FLOAT, REPLACE, ALL_NODES,
            PURGE_COMP, WEEKDAY, NO_WEEKDAY, WEEKEND, NO_WEEKEND, FLEX, NO_FLEX, DURATION_PLUS, DURATION_MINUS, NO_HOLD_JOBS_AFTER_END,
            NO_PURGE_COMP, MAGNETIC, SKIP, HOURLY, NO_HOURLY, REOCCURRING]}}
        groups: {type: string}
        licenses: {type: string}
        max_start_delay: {type: integer, format: int32}
        name: {type: string}
        node_count: {type: integer, format: int32}
        node_list: {type: string, description: A host list.}
        partition: {type: string}
        purge_completed:
          type: object
          properties:
            time: {$ref: '#/components/schemas/uint32_no_val'}
        start_time: {type: integer, format: int64}
        watts: {$ref: '#/components/schemas/uint32_no_val'}
        tres: {type: string}
        users: {type: string}
    reservation_info_array: {type: array, items: {$ref: '#/components/schemas/reservation_info'}}
    reservation_info_core_spec: {type: array, items: {$ref: '#/components/schemas/reservation_core_spec'}}
    reservations_response:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        reservations: {$ref: '#/components/schemas/reservation_info_array'}
