paths:
  /slurmdb/v0.0.39/association:
    get:
      operationId: slurmdb_get_association
      summary: Get one association
      parameters: &query
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: user, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: partition, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_associations_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurmdb_delete_association
      summary: Remove one association
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_associations_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/associations:
    post:
      operationId: slurmdb_update_associations
      summary: Add or change associations
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_associations_info'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_associations
      summary: List associations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_associations_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurmdb_delete_associations
      summary: Remove associations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_associations_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    assoc:
      description: "An account's place in the tree, or a user's place in an account, with its limits."
      type: object
      required: [user]
      properties:
        account: {type: string}
        cluster: {type: string}
        default:
          type: object
          properties:
            qos: {type: string}
        flags: {type: array, items: {type: string, enum: [DELETED]}}
        max:
          type: object
          properties:
            jobs:
              type: object
              properties:
                per:
                  type: object
                  properties:
                    count: {type: integer, format: int64, description: GrpJobs}
                    accruing: {type: integer, format: int64, description: GrpJobsAccrue}
                    submitted: {type: integer, format: int64, description: GrpSubmitJobs}
                    wall_clock: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'MaxWall, in minutes'}
                active: {type: integer, format: int64, description: MaxJobs}
                accruing: {type: integer, format: int64, description: MaxJobsAccrue}
                total: {type: integer, format: int64, description: MaxSubmitJobs}
            tres:
              type: object
              properties:
                total: {allOf: [$ref: '#/components/schemas/tres_str'], description: GrpTRES}
                minutes:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        job: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESMinsPerJob}
                    total: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESRunMins}
                group:
                  type: object
                  properties:
                    minutes: {allOf: [$ref: '#/components/schemas/tres_str'], description: GrpTRESMins}
                    active: {allOf: [$ref: '#/components/schemas/tres_str'], description: GrpTRESRunMins}
                per:
                  type: object
                  properties:
                    job: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerJob}
                    node: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerNode}
            per:
              type: object
              properties:
                account:
                  type: object
                  properties:
                    wall_clock: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'GrpWall, in minutes'}
        is_default: {type: boolean, description: The user's jobs are charged here unless they say otherwise.}
        min:
          type: object
          properties:
            priority_threshold: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: MinPrioThreshold}
        parent_account: {type: string, description: Of an account's own association.}
        partition: {type: string}
        priority: {$ref: '#/components/schemas/uint32_no_val'}
        qos: {allOf: [$ref: '#/components/schemas/qos_string_id_list'], description: The QOS that its jobs may use.}
        shares_raw: {type: integer, format: int32, description: The share among its siblings.}
        usage: {$ref: '#/components/schemas/assoc_usage_ptr'}
        user: {type: string, description: Empty in an account's own association.}
    assoc_id: {$ref: '#/components/schemas/assoc_short_ptr'}
    assoc_list: {type: array, items: {$ref: '#/components/schemas/assoc'}}
    assoc_short:
      description: What names an association.
      type: object
      required: [user]
      properties:
        account: {type: string}
        cluster: {type: string}
        partition: {type: string}
        user: {type: string, description: Empty in an account's own association.}
    assoc_short_list: {type: array, items: {$ref: '#/components/schemas/assoc_short'}}
    assoc_short_ptr: {$ref: '#/components/schemas/assoc_short'}
    assoc_usage:
      description: What an association has used.
      type: object
      properties:
        accrue_job_count: {type: integer, format: int32}
        group_used_wallclock: {type: number, format: double}
        fairshare_factor: {type: number, format: double}
        fairshare_shares: {type: integer, format: int32}
        normalized_priority: {type: number, format: double}
        normalized_shares: {type: number, format: double}
        effective_normalized_usage: {type: number}
        normalized_usage: {type: number}
        raw_usage: {type: number}
        active_jobs: {type: integer, format: int32}
        job_count: {type: integer, format: int32}
        fairshare_level: {type: number}
    assoc_usage_ptr: {$ref: '#/components/schemas/assoc_usage'}
    db_associations_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        associations: {$ref: '#/components/schemas/assoc_list'}
    db_response_associations_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        removed_associations: {type: array, items: {type: string}}
