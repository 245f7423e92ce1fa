paths:
  /sluice/v1/history:
    patch:
      operationId: amendHistory
      tags: [jobs]
      summary: Change the notes in the records of finished jobs, all or none
      description: Of a job that ran more than once, the last finished attempt is changed. Sums of usage stay as they are.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/AmendRequest'}}}
      responses:
        '200':
          description: The jobs that are changed.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    AmendRequest:
      description: Which records to change, by ids or wckeys and at most 10,000, and how. Empty text clears a field.
      type: object
      properties:
        ids: {type: array, items: {type: string}}
        wckeys: {type: array, items: {type: string}}
        users: {type: array, items: {type: string}}
        since: {type: integer, format: int64, description: Only jobs that started at or after this time.}
        until: {type: integer, format: int64, description: Only jobs that ended before this time.}
        dry_run: {type: boolean, description: Check and list the jobs. Nothing is changed.}
        comment: {type: string, x-go-type-skip-optional-pointer: false}
        admin_comment: {type: string, x-go-type-skip-optional-pointer: false, description: Only an operator may set it.}
        system_comment: {type: string, x-go-type-skip-optional-pointer: false, description: Only an operator may set it.}
        extra: {type: string, x-go-type-skip-optional-pointer: false}
        wckey: {type: string, x-go-type-skip-optional-pointer: false, description: Only an operator may set it.}
        derived_exit_code: {type: integer, format: int32, minimum: 0, maximum: 255, x-go-type-skip-optional-pointer: false}
        derived_exit_signal: {type: integer, format: int32, minimum: 0, maximum: 127, x-go-type-skip-optional-pointer: false}
