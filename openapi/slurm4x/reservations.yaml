paths:
  /slurm/v0.0.{version}/reservation:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurm_post_reservation
      summary: Make or change a reservation
      x-since: 43
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/reservation_desc_msg'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_reservation_mod_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/reservation/{reservation_name}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: reservation_name, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurm_get_reservation
      summary: Get a reservation
      parameters: &query
        - {name: update_time, in: query, schema: {type: string}, description: 'Epoch seconds. If nothing has changed since then, a list is left empty, with a warning.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_reservation_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurm_delete_reservation
      summary: Remove a reservation
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurm/v0.0.{version}/reservations:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_reservations
      summary: List reservations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_reservation_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurm_post_reservations
      summary: Make or change reservations
      x-since: 43
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/reservation_mod_req'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_reservation_mod_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    openapi_reservation_mod_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [reservations]
      properties:
        reservations: {$ref: '#/components/schemas/reservation_desc_msg_list'}
    openapi_reservation_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [reservations, last_update]
      properties:
        reservations: {$ref: '#/components/schemas/reservation_info_msg'}
        last_update: {$ref: '#/components/schemas/uint64_no_val_struct'}
    reservation_core_spec:
      description: The cores reserved on one node.
      type: object
      properties:
        node: {type: string}
        core: {type: string}
    reservation_desc_msg:
      description: 'A reservation to make, or what to change in one.'
      type: object
      properties:
        accounts: {$ref: '#/components/schemas/csv_string'}
        burst_buffer: {type: string}
        comment: {type: string, description: A free note.}
        core_count: {$ref: '#/components/schemas/uint32_no_val_struct'}
        duration: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
        end_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        features: {type: string}
        flags: {$ref: '#/components/schemas/reservation_flags'}
        groups: {$ref: '#/components/schemas/csv_string'}
        licenses: {$ref: '#/components/schemas/csv_string'}
        max_start_delay: {$ref: '#/components/schemas/uint32_no_val_struct'}
        name: {type: string}
        node_count: {$ref: '#/components/schemas/uint32_no_val_struct'}
        node_list: {allOf: [$ref: '#/components/schemas/hostlist_string'], description: A host list.}
        partition: {type: string}
        purge_completed:
          type: object
          properties:
            time: {$ref: '#/components/schemas/uint32_no_val_struct'}
        start_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        tres: {$ref: '#/components/schemas/tres_list'}
        users: {$ref: '#/components/schemas/csv_string'}
    reservation_desc_msg_list: {type: array, items: {$ref: '#/components/schemas/reservation_desc_msg'}}
    reservation_flags:
      type: array
      items: {type: string, enum: [MAINT, NO_MAINT, DAILY, NO_DAILY, WEEKLY, NO_WEEKLY, IGNORE_JOBS, NO_IGNORE_JOBS, ANY_NODES, STATIC,
          NO_STATIC, PART_NODES, NO_PART_NODES, OVERLAP, SPEC_NODES, TIME_FLOAT, REPLACE, ALL_NODES, PURGE_COMP, WEEKDAY, NO_WEEKDAY, WEEKEND,
          NO_WEEKEND, FLEX, NO_FLEX, DURATION_PLUS, DURATION_MINUS, NO_HOLD_JOBS_AFTER_END, NO_PURGE_COMP, MAGNETIC, SKIP, HOURLY, NO_HOURLY,
          USER_DELETE, NO_USER_DELETE, REOCCURRING, NO_ANY_NODES, REPLACE_DOWN, NO_MAGNETIC, FORCE_START, TRES_PER_NODE]}
    reservation_info:
      description: 'Nodes, cores or licences set aside for a time.'
      type: object
      properties:
        accounts: {type: string}
        burst_buffer: {type: string}
        core_count: {type: integer, format: int32}
        core_specializations: {$ref: '#/components/schemas/reservation_info_core_spec'}
        end_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        features: {type: string}
        flags: {$ref: '#/components/schemas/reservation_flags'}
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
            time: {$ref: '#/components/schemas/uint32_no_val_struct'}
        start_time: {$ref: '#/components/schemas/uint64_no_val_struct'}
        tres: {type: string}
        users: {type: string}
        watts: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], deprecated: true, x-until: 44}
    reservation_info_core_spec: {type: array, items: {$ref: '#/components/schemas/reservation_core_spec'}}
    reservation_info_msg: {type: array, items: {$ref: '#/components/schemas/reservation_info'}}
    reservation_mod_req:
      description: The reservations to make or change.
      type: object
      properties:
        reservations: {$ref: '#/components/schemas/reservation_desc_msg_list'}
