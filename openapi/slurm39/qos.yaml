paths:
  /slurmdb/v0.0.39/qos:
    get:
      operationId: slurmdb_get_qos
      summary: List QOS
      parameters: &query
        - {name: with_deleted, in: query, schema: {type: string, enum: ['true', 'false']}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_qos_info'}}}}
        default: {$ref: '#/components/responses/failure'}
    post:
      operationId: slurmdb_update_qos
      summary: Add or change QOS
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_update_qos'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/qos/{qos_name}:
    parameters:
      - {name: qos_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_qos
      summary: Remove a QOS
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_qos_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_single_qos
      summary: Get a QOS
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_qos_info'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    db_qos_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        qos: {$ref: '#/components/schemas/qos_list'}
    db_response_qos_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        removed_qos: {type: array, items: {type: string}}
    db_update_qos:
      description: The QOS to add or change.
      type: object
      properties:
        qos: {$ref: '#/components/schemas/qos_list'}
    qos:
      description: "A quality of service, with its priority and its limits. Each limit is described by sacctmgr's name for it."
      type: object
      properties:
        description: {type: string}
        flags: {type: array, items: {type: string, enum: [NOT_SET, ADD, REMOVE, PARTITION_MINIMUM_NODE, PARTITION_MAXIMUM_NODE,
            PARTITION_TIME_LIMIT, ENFORCE_USAGE_THRESHOLD, NO_RESERVE, REQUIRED_RESERVATION, DENY_LIMIT, OVERRIDE_PARTITION_QOS, NO_DECAY,
            USAGE_FACTOR_SAFE]}}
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
                    accruing: {type: integer, format: int64, description: GrpJobsAccrue}
                    count: {type: integer, format: int64, description: GrpJobs}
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
                            qos: {allOf: [$ref: '#/components/schemas/tres_str'], description: GrpTRESRunMins}
                            job: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESMinsPerJob}
                            account: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESRunMinsPerAccount}
                            user: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESRunMinsPerUser}
                    per:
                      type: object
                      properties:
                        account: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerAccount}
                        job: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerJob}
                        node: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerNode}
                        user: {allOf: [$ref: '#/components/schemas/tres_str'], description: MaxTRESPerUser}
                wall_clock:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        qos: {type: integer, format: int64, description: 'GrpWall, in minutes'}
                        job: {type: integer, format: int64, description: 'MaxWall, in minutes'}
                jobs:
                  type: object
                  properties:
                    active_jobs:
                      type: object
                      properties:
                        per:
                          type: object
                          properties:
                            account: {type: integer, format: int64, description: MaxJobsPerAccount}
                            user: {type: integer, format: int64, description: MaxJobsPerUser}
                    per:
                      type: object
                      properties:
                        account: {type: integer, format: int64, description: MaxSubmitJobsPerAccount}
                        user: {type: integer, format: int64, description: MaxSubmitJobsPerUser}
                accruing:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        account: {type: integer, format: int64, description: MaxJobsAccruePerAccount}
                        user: {type: integer, format: int64, description: MaxJobsAccruePerUser}
            factor: {type: number, format: double, description: What the association's limits on resources are multiplied by.}
            min:
              type: object
              properties:
                priority_threshold: {type: integer, format: int64, description: MinPrioThreshold}
                tres:
                  type: object
                  properties:
                    per:
                      type: object
                      properties:
                        job: {allOf: [$ref: '#/components/schemas/tres_str'], description: MinTRESPerJob}
        name: {type: string}
        preempt:
          type: object
          properties:
            list: {allOf: [$ref: '#/components/schemas/qos_preempt_list'], description: The QOS whose jobs this one may preempt.}
            mode: {type: array, items: {type: string, enum: [DISABLED, SUSPEND, REQUEUE, CANCEL, GANG]}}
            exempt_time: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: Seconds that a job runs before it may be preempted.}
        priority: {$ref: '#/components/schemas/uint32_no_val'}
        usage_factor: {allOf: [$ref: '#/components/schemas/float64_no_val'], description: What usage is multiplied by when it is charged.}
        usage_threshold: {$ref: '#/components/schemas/float64_no_val'}
    qos_list: {type: array, items: {$ref: '#/components/schemas/qos'}}
    qos_preempt_list: {type: array, items: {type: string}}
    qos_string_id_list: {type: array, items: {type: string}}
