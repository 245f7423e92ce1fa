paths:
  /slurm/v0.0.{version}/shares:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_shares
      summary: Get the fair-share tree
      parameters:
        - {name: accounts, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: users, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_shares_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    assoc_shares_obj_list: {type: array, items: {$ref: '#/components/schemas/assoc_shares_obj_wrap'}}
    assoc_shares_obj_wrap:
      description: One association's share and usage.
      type: object
      properties:
        id: {type: integer, format: int32}
        cluster: {type: string}
        name: {type: string}
        parent: {type: string}
        partition: {type: string}
        shares_normalized: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: Its part of all the shares at its level.}
        shares: {$ref: '#/components/schemas/uint32_no_val_struct'}
        tres:
          type: object
          properties:
            run_seconds: {$ref: '#/components/schemas/shares_uint64_tres_list'}
            group_minutes: {$ref: '#/components/schemas/shares_uint64_tres_list'}
            usage: {$ref: '#/components/schemas/shares_float128_tres_list'}
        effective_usage: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: Its part of the usage at its level., x-since: 42}
        usage_normalized: {$ref: '#/components/schemas/float64_no_val_struct'}
        usage: {type: integer, format: int64, description: 'Billing units times seconds, after decay.'}
        fairshare:
          type: object
          properties:
            factor: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: From 0 to 1; higher goes first., x-since: 42}
            level: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], x-since: 42}
            factor_plain: {type: number, format: double, description: From 0 to 1; higher goes first., x-name: factor, x-until: 41}
            level_plain: {type: number, format: double, x-name: level, x-until: 41}
        type: {$ref: '#/components/schemas/assoc_shares_obj_wrap_type'}
        effective_usage_plain: {type: number, format: double, description: Its part of the usage at its level., x-name: effective_usage, x-until: 41}
    assoc_shares_obj_wrap_type: {type: array, items: {type: string, enum: [USER, ASSOCIATION]}}
    openapi_shares_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [shares]
      properties:
        shares: {$ref: '#/components/schemas/shares_resp_msg'}
    shares_float128_tres:
      description: A figure for one resource.
      type: object
      properties:
        name: {type: string}
        value: {type: number, format: double}
    shares_float128_tres_list: {type: array, items: {$ref: '#/components/schemas/shares_float128_tres'}}
    shares_resp_msg:
      description: The fair-share tree.
      type: object
      properties:
        shares: {$ref: '#/components/schemas/assoc_shares_obj_list'}
        total_shares: {type: integer, format: int64}
    shares_uint64_tres:
      description: A figure for one resource.
      type: object
      properties:
        name: {type: string}
        value: {$ref: '#/components/schemas/uint64_no_val_struct'}
    shares_uint64_tres_list: {type: array, items: {$ref: '#/components/schemas/shares_uint64_tres'}}
