openapi: 3.0.3
info:
  title: Slurm's REST API
  version: v0.0.40 to v0.0.45
  description: >-
    All the versions in one. An operation, a parameter or a property with x-since or x-until is only in the versions
    from or up to that one. Where a property changed its type, its older form has another key here and its true name in x-name.
components:
  parameters:
    version: {name: version, in: path, required: true, schema: {type: integer, minimum: 40, maximum: 45}}
  responses:
    failure:
      description: The request was refused or failed. Bad credentials and a body that cannot be parsed are answered in plain text.
      content:
        application/json: {schema: {$ref: '#/components/schemas/openapi_resp'}}
        text/plain: {schema: {type: string}}
