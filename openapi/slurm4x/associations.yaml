paths:
  /slurmdb/v0.0.{version}/association:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_association
      summary: Get one association
      parameters: &query
        - {name: account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: default_qos, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: Include deleted associations, in: query, schema: {type: string}}
        - {name: Include usage, in: query, schema: {type: string}}
        - {name: Filter to only defaults, in: query, schema: {type: string}}
        - {name: Include the raw QOS or delta_qos, in: query, schema: {type: string}}
        - {name: Include sub acct information, in: query, schema: {type: string}}
        - {name: Exclude parent id/name, in: query, schema: {type: string}}
        - {name: Exclude limits from parents, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: id, in: query, schema: {type: string}}
        - {name: parent_account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: partition, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: qos, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: usage_end, in: query, schema: {type: string}}
        - {name: usage_start, in: query, schema: {type: string}}
        - {name: user, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_assocs_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurmdb_delete_association
      summary: Remove one association
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_assocs_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/associations:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: slurmdb_post_associations
      summary: Add or change associations
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_assocs_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_associations
      summary: List associations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_assocs_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurmdb_delete_associations
      summary: Remove associations
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_assocs_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    assoc:
      description: "An account's place in the tree, or a user's place in an account, with its limits."
      type: object
      required: [user]
      properties:
        accounting: {$ref: '#/components/schemas/accounting_list'}
        account: {type: string}
        cluster: {type: string}
        comment: {type: string, description: A free note.}
        default:
          type: object
          properties:
            qos: {type: string}
        flags: {$ref: '#/components/schemas/assoc_flags'}
        max:
          type: object
          properties:
            jobs:
              type: object
              properties:
                per:
                  type: object
                  properties:
                    count: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpJobs}
                    accruing: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpJobsAccrue}
                    submitted: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpSubmitJobs}
                    wall_clock: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'MaxWall, in minutes'}
                active: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobs}
                accruing: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobsAccrue}
                total: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxSubmitJobs}
            tres:
              type: object
              properties:
                total: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRES}
                group:
                  type: object
                  properties:
                    minutes: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRESMins}
                    active: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRESRunMins}
                minutes:
                  type: object
                  properties:
                    total: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESRunMins}
                    per:
                      type: object
                      properties:
                        job: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESMinsPerJob}
                per:
                  type: object
                  properties:
                    job: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerJob}
                    node: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerNode}
            per:
              type: object
              properties:
                account:
                  type: object
                  properties:
                    wall_clock: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'GrpWall, in minutes'}
        id: {type: integer, format: int32, x-since: 41}
        is_default: {type: boolean, description: The user's jobs are charged here unless they say otherwise.}
        lineage: {type: string, description: The path from the root.}
        min:
          type: object
          properties:
            priority_threshold: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MinPrioThreshold}
        parent_account: {type: string, description: Of an account's own association.}
        partition: {type: string}
        priority: {$ref: '#/components/schemas/uint32_no_val_struct'}
        qos: {allOf: [$ref: '#/components/schemas/qos_string_id_list'], description: The QOS that its jobs may use.}
        shares_raw: {type: integer, format: int32, description: The share among its siblings.}
        user: {type: string, description: Empty in an account's own association.}
        id_object: {allOf: [$ref: '#/components/schemas/assoc_short'], x-name: id, x-until: 40}
    assoc_flags: {type: array, items: {type: string, enum: [DELETED, NoUpdate, Exact, NoUsersAreCoords, UsersAreCoords]}}
    assoc_list: {type: array, items: {$ref: '#/components/schemas/assoc'}}
    assoc_rec_set:
      description: 'The settings of new associations, named as sacctmgr names them.'
      type: object
      properties:
        comment: {type: string, description: A free note.}
        defaultqos: {type: string}
        grpjobs: {$ref: '#/components/schemas/uint32_no_val_struct'}
        grpjobsaccrue: {$ref: '#/components/schemas/uint32_no_val_struct'}
        grpsubmitjobs: {$ref: '#/components/schemas/uint32_no_val_struct'}
        grptres: {$ref: '#/components/schemas/tres_list'}
        grptresmins: {$ref: '#/components/schemas/tres_list'}
        grptresrunmins: {$ref: '#/components/schemas/tres_list'}
        grpwall: {$ref: '#/components/schemas/uint32_no_val_struct'}
        maxjobs: {$ref: '#/components/schemas/uint32_no_val_struct'}
        maxjobsaccrue: {$ref: '#/components/schemas/uint32_no_val_struct'}
        maxsubmitjobs: {$ref: '#/components/schemas/uint32_no_val_struct'}
        maxtresminsperjob: {$ref: '#/components/schemas/tres_list'}
        maxtresrunmins: {$ref: '#/components/schemas/tres_list'}
        maxtresperjob: {$ref: '#/components/schemas/tres_list'}
        maxtrespernode: {$ref: '#/components/schemas/tres_list'}
        maxwalldurationperjob: {$ref: '#/components/schemas/uint32_no_val_struct'}
        minpriothresh: {$ref: '#/components/schemas/uint32_no_val_struct'}
        parent: {type: string}
        priority: {$ref: '#/components/schemas/uint32_no_val_struct'}
        qoslevel: {allOf: [$ref: '#/components/schemas/qos_string_id_list'], description: The QOS that its jobs may use.}
        fairshare: {type: integer, format: int32, description: The share among its siblings.}
    assoc_short:
      description: What names an association.
      type: object
      required: [user]
      properties:
        account: {type: string}
        cluster: {type: string}
        partition: {type: string}
        user: {type: string, description: Empty in an account's own association.}
        id: {type: integer, format: int32}
    assoc_short_list: {type: array, items: {$ref: '#/components/schemas/assoc_short'}}
    openapi_assocs_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [removed_associations]
      properties:
        removed_associations: {$ref: '#/components/schemas/string_list'}
    openapi_assocs_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [associations]
      properties:
        associations: {$ref: '#/components/schemas/assoc_list'}
