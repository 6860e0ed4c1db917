# get_it 7 to 9.
version: 1
language: dart
rules:
  - id: get-it-scope
    made-by: [pushNewScope, pushNewScopeAsync]
    class: {library: "package:get_it/"}
    field: _scopes
    culprit: the scopes of GetIt
    noun: get_it scope
    fix: Call popScope() or dropScope() for each pushNewScope(), in dispose() of the State that pushes it.

  - id: get-it-registration
    made-by: [registerSingleton, registerLazySingleton, registerFactory]
    class: {library: "package:get_it/"}
    field: [namedFactories, factories, factoriesByName, namedRegistrations, registrations]
    culprit: the registrations of GetIt
    noun: get_it registration
    fix: Call unregister() for each {kept}, with its instanceName, when it is no longer needed.

  - id: get-it-plumbing
    plumbing: {library: "package:get_it/", name: [_ServiceFactory, _ObjectRegistration]}
