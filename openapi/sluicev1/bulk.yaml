paths:
  /sluice/v1/jobs/bulk:
    post:
      operationId: submitJobs
      tags: [jobs]
      summary: Submit many jobs, or a graph of dependent ones, all or nothing
      parameters:
        - &key {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 128}, description: 'Sent again by the same user, it gives the same ids and no more jobs.'}
        - {name: test_only, in: query, schema: {type: boolean}, description: Check every job. Nothing is queued.}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/BulkRequest'}}}
      responses:
        '200':
          description: The tested jobs would be accepted.
          content: {application/json: {schema: {$ref: '#/components/schemas/BulkSubmission'}}}
        '201':
          description: The jobs are stored.
          content: {application/json: {schema: {$ref: '#/components/schemas/BulkSubmission'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/{id}/rerun:
    post:
      operationId: rerunJob
      tags: [jobs]
      summary: Submit a job of your own again, as a new job
      description: It has the same script, environment and resources, and no dependency, hold, begin time or deadline.
      parameters:
        - $ref: '#/components/parameters/JobID'
        - *key
        - {name: failed, in: query, schema: {type: boolean}, description: 'Only what has ended other than COMPLETED: of an array, those tasks.'}
      responses:
        '201':
          description: The new job is stored.
          content: {application/json: {schema: {$ref: '#/components/schemas/Submission'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    BulkRequest:
      type: object
      additionalProperties: false
      required: [jobs]
      example: {defaults: {script: "#!/bin/sh\necho $1\n"}, jobs: [{arguments: [first]}, {arguments: [second], dependency: "afterok:@0"}]}
      properties:
        defaults:
          description: The fields that a job does not give itself. A job's environment adds to this one.
          allOf: [{$ref: '#/components/schemas/JobRequest'}]
        jobs:
          description: 'In a dependency, @N stands for the job at position N of this list, from 0, which must come earlier.'
          type: array
          minItems: 1
          maxItems: 20000
          items: {$ref: '#/components/schemas/JobRequest'}
    BulkSubmission:
      type: object
      required: [ids, cluster, warnings]
      properties:
        ids: {type: array, items: {type: integer, format: uint32}, description: 'In the order of the jobs. For a test, those that they would get now.'}
        cluster: {type: string}
        test_only: {type: boolean, description: 'Nothing was queued, because the query or a script asked for a test.'}
        warnings: {type: array, items: {$ref: '#/components/schemas/BulkWarning'}}
    BulkWarning:
      type: object
      required: [job, message]
      properties:
        job: {type: integer, format: int32, description: The position of the first job that it is about.}
        message: {type: string}
        line: {type: integer, format: int32, description: 'The line of the script, from 1.'}
