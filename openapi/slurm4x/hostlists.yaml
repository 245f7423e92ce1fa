paths:
  /util/v0.0.{version}/hostlist:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: util_post_hostlist
      summary: Fold host names into a host list
      x-since: 44
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_hostnames_req_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_hostlist_req_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /util/v0.0.{version}/hostnames:
    parameters: [$ref: '#/components/parameters/version']
    post:
      operationId: util_post_hostnames
      summary: Expand a host list into names
      x-since: 44
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/openapi_hostlist_req_resp'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_hostnames_req_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    openapi_hostlist_req_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [hostlist]
      properties:
        hostlist: {type: string}
    openapi_hostnames_req_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [hostnames]
      properties:
        hostnames: {$ref: '#/components/schemas/hostlist_string'}
