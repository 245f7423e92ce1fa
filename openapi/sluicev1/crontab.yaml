paths:
  /sluice/v1/crontabs/{name}:
    get:
      operationId: getCrontab
      tags: [crontabs]
      summary: Get a user's table of recurring jobs
      parameters: [{$ref: '#/components/parameters/Name'}]
      responses:
        '200':
          description: The table. Each entry whose job was cancelled is commented out.
          content: {application/json: {schema: {$ref: '#/components/schemas/Crontab'}}}
        default: {$ref: '#/components/responses/Problem'}
    put:
      operationId: setCrontab
      tags: [crontabs]
      summary: Replace a user's table of recurring jobs
      description: >-
        Empty text removes it. The jobs of the old table that wait are cancelled, and those that run do not recur.
        If one entry is refused, nothing changes. This needs ScronParameters=enable.
      parameters: [{$ref: '#/components/parameters/Name'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Crontab'}}}
      responses:
        '200':
          description: The new table.
          content: {application/json: {schema: {$ref: '#/components/schemas/Crontab'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Crontab:
      type: object
      required: [text]
      properties:
        text: {type: string, description: As scrontab reads it.}
        jobs: {type: array, items: {type: integer, format: uint32}, description: 'The job of each entry, in replies only.'}
        warnings: {type: array, items: {type: string}, description: In replies only.}
