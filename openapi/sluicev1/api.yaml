openapi: 3.0.3
info:
  title: Sluice
  version: v1
  description: >-
    Sluice's own API. It only ever grows. Times are seconds since the Unix epoch, time limits are minutes and
    memory is megabytes, unless a field says otherwise. A reply leaves out a field that is zero, empty or false.
security: [{bearer: []}, {slurmToken: []}]
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
    slurmToken: {type: apiKey, in: header, name: X-SLURM-USER-TOKEN}
  responses:
    Problem:
      description: The request was refused, or failed.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Limit:
      description: A number, or "unlimited". Absent where it is not set.
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      oneOf:
        - {type: integer, format: int64, minimum: 0}
        - {type: string, enum: [unlimited]}
    Optional:
      description: A number for which zero and absent differ.
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      type: integer
      format: int64
      minimum: 0
    Problem:
      description: An error, as in RFC 9457.
      type: object
      required: [status, code, title, detail]
      properties:
        status: {type: integer, description: The HTTP status.}
        code: {type: string, description: 'A stable name for the kind of error, such as unknown-job.'}
        title: {type: string, description: 'Slurm''s phrase for this kind of error, such as "Invalid job id specified".'}
        detail: {type: string, description: 'What was wrong, with the value and the limit.'}
        slurm_errno: {type: integer, format: int32, description: Slurm's number for this kind of error.}
    Amounts:
      description: Trackable resources, in the order cpu, mem, node, billing, then the others.
      type: array
      items: {$ref: '#/components/schemas/Amount'}
    Amount:
      type: object
      required: [name, count]
      properties:
        name: {type: string, description: 'Such as cpu, mem (in megabytes), gres/gpu:a100 or license/ansys.'}
        count: {type: integer, format: int64}
