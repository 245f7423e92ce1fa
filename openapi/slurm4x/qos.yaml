paths:
  /slurmdb/v0.0.{version}/qos:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_qos
      summary: List QOS
      parameters: &query
        - {name: description, in: query, schema: {type: string}}
        - {name: Include deleted QOS, in: query, schema: {type: string}}
        - {name: id, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: name, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: preempt_mode, in: query, schema: {type: string, enum: [DISABLED, SUSPEND, REQUEUE, CANCEL, GANG]}}
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_qos_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_post_qos
      summary: Add or change QOS
      parameters: *query
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_qos_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/qos/{qos}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: qos, in: path, required: true, schema: {type: string}}
    get:
      operationId: slurmdb_get_single_qos
      summary: Get a QOS
      parameters:
        - {name: with_deleted, in: query, schema: {type: string}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_qos_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
    delete:
      operationId: slurmdb_delete_single_qos
      summary: Remove a QOS
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_qos_removed_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    openapi_slurmdbd_qos_removed_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [removed_qos]
      properties:
        removed_qos: {$ref: '#/components/schemas/string_list'}
    openapi_slurmdbd_qos_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [qos]
      properties:
        qos: {$ref: '#/components/schemas/qos_list'}
    qos:
      description: "A quality of service, with its priority and its limits. Each limit is described by sacctmgr's name for it."
      type: object
      properties:
        description: {type: string}
        flags: {$ref: '#/components/schemas/qos_flags'}
        id: {type: integer, format: int32}
        limits:
          type: object
          properties:
            grace_time: {type: integer, format: int32, description: Seconds that a preempted job has left.}
            max:
              type: object
              properties:
                active_jobs:
                  type: object
                  properties:
                    accruing: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpJobsAccrue}
                    count: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpJobs}
                jobs:
                  type: object
                  properties:
                    count: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: GrpSubmitJobs, x-since: 42}
                    active_jobs:
                      type: object
                      properties:
                        per:
                          type: object
                          properties:
                            account: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobsPerAccount}
                            user: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobsPerUser}
                    per:
                      type: object
                      properties:
                        account: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxSubmitJobsPerAccount}
                        user: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxSubmitJobsPerUser}
                tres:
                  type: object
                  properties:
                    total: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRES}
                    minutes:
                      type: object
                      properties:
                        total: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRESMins, x-since: 42}
                        per:
                          type: object
                          properties:
                            qos: {allOf: [$ref: '#/components/schemas/tres_list'], description: GrpTRESRunMins}
                            job: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESMinsPerJob}
                            account: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESRunMinsPerAccount}
                            user: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESRunMinsPerUser}
                    per:
                      type: object
                      properties:
                        account: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerAccount}
                        job: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerJob}
                        node: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerNode}
                        user: {allOf: [$ref: '#/components/schemas/tres_list'], description: MaxTRESPerUser}
                wall_clock:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        qos: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'GrpWall, in minutes'}
                        job: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'MaxWall, in minutes'}
                accruing:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        account: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobsAccruePerAccount}
                        user: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MaxJobsAccruePerUser}
            factor: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: What the association's limits on resources are multiplied by.}
            min:
              type: object
              properties:
                priority_threshold: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: MinPrioThreshold}
                tres:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        job: {allOf: [$ref: '#/components/schemas/tres_list'], description: MinTRESPerJob}
        name: {type: string}
        preempt:
          type: object
          properties:
            list: {allOf: [$ref: '#/components/schemas/qos_preempt_list'], description: The QOS whose jobs this one may preempt.}
            mode: {$ref: '#/components/schemas/qos_preempt_modes'}
            exempt_time: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Seconds that a job runs before it may be preempted.}
        priority: {$ref: '#/components/schemas/uint32_no_val_struct'}
        usage_factor: {allOf: [$ref: '#/components/schemas/float64_no_val_struct'], description: What usage is multiplied by when it is charged.}
        usage_threshold: {$ref: '#/components/schemas/float64_no_val_struct'}
    qos_flags:
      type: array
      items: {type: string, enum: [NOT_SET, ADD, REMOVE, PARTITION_MINIMUM_NODE, PARTITION_MAXIMUM_NODE, PARTITION_TIME_LIMIT,
          ENFORCE_USAGE_THRESHOLD, NO_RESERVE, REQUIRED_RESERVATION, DENY_LIMIT, OVERRIDE_PARTITION_QOS, NO_DECAY, USAGE_FACTOR_SAFE, RELATIVE,
          DELETED, PARTITION_QOS]}
    qos_list: {type: array, items: {$ref: '#/components/schemas/qos'}}
    qos_preempt_list: {type: array, items: {type: string}}
    qos_preempt_modes: {type: array, items: {type: string, enum: [DISABLED, SUSPEND, REQUEUE, CANCEL, GANG]}}
    qos_string_id_list: {type: array, items: {type: string}}
