components:
  schemas:
    openapi_error:
      description: 'Why a request, or a part of it, failed.'
      type: object
      properties:
        description: {type: string, description: 'What was wrong, with the value and the limit.'}
        error_number: {type: integer, format: int32, description: Slurm's number for this kind of error.}
        error: {type: string, description: Slurm's phrase for this kind of error.}
        source: {type: string, description: 'The field, the parameter or the route that it is about.'}
    openapi_errors: {type: array, items: {$ref: '#/components/schemas/openapi_error'}}
    openapi_meta:
      description: Who answered whom.
      type: object
      properties:
        plugin:
          type: object
          properties:
            type: {type: string}
            name: {type: string}
            data_parser: {type: string, description: The version of the API that shaped the reply.}
            accounting_storage: {type: string}
        client:
          type: object
          properties:
            source: {type: string, description: The caller's address.}
            user: {type: string}
            group: {type: string}
        command: {allOf: [$ref: '#/components/schemas/string_array'], description: 'The command line, where a command asked for the reply.'}
        slurm:
          type: object
          properties:
            version:
              type: object
              properties:
                major: {type: string}
                micro: {type: string}
                minor: {type: string}
            release: {type: string, description: The release of Slurm that Sluice answers as.}
            cluster: {type: string}
    openapi_resp:
      description: What every reply carries beside its payload.
      type: object
      properties:
        meta: {$ref: '#/components/schemas/openapi_meta'}
        errors: {$ref: '#/components/schemas/openapi_errors'}
        warnings: {$ref: '#/components/schemas/openapi_warnings'}
    openapi_warning:
      description: Something to know about a request that did not fail for it.
      type: object
      properties:
        description: {type: string}
        source: {type: string, description: 'The field, the parameter or the route that it is about.'}
    openapi_warnings: {type: array, items: {$ref: '#/components/schemas/openapi_warning'}}
