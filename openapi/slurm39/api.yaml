openapi: 3.0.3
info:
  title: Slurm's REST API
  version: v0.0.39
  description: >-
    A name that begins with db_ is served as dbv0.0.39_NAME, and any other as v0.0.39_NAME.
components:
  responses:
    failure:
      description: The request was refused or failed. Bad credentials and a body that cannot be parsed are answered in plain text.
      content:
        application/json: {schema: {$ref: '#/components/schemas/status'}}
        text/plain: {schema: {type: string}}
