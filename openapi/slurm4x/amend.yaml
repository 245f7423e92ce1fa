paths:
  /slurmdb/v0.0.{version}/job/{job_id}:
    post:
      operationId: slurmdb_post_job
      summary: Change the notes in a finished job's record
      x-since: 44
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/job_modify'}}}}
      responses: &amended
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_modify_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/jobs:
    post:
      operationId: slurmdb_post_jobs
      summary: Change the notes in the records of finished jobs
      x-since: 44
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_job_modify_req'}}}}
      responses: *amended
components:
  schemas:
    job_modify:
      description: What to change in a record.
      type: object
      properties:
        comment:
          type: object
          properties:
            administrator: {type: string}
            job: {type: string}
            system: {type: string}
        derived_exit_code: {$ref: '#/components/schemas/process_exit_code_verbose'}
        extra: {type: string}
        tres:
          description: Not acted on.
          type: object
          properties:
            allocated: {$ref: '#/components/schemas/tres_list'}
        wckey: {type: string}
    openapi_job_modify_req:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        job_id_list: {$ref: '#/components/schemas/selected_step_list'}
        job_rec: {$ref: '#/components/schemas/job_modify'}
    openapi_job_modify_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [results]
      properties:
        results: {type: array, items: {type: string}, description: The jobs that are changed.}
