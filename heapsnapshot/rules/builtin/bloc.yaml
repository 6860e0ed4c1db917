# bloc 8 and 9.
version: 1
language: dart
rules:
  # 4 is the bit of a controller that is closed. It is made on first use, which close() is too.
  - id: bloc
    class: {library: "package:bloc/", fields: [_stateController, _emitted]}
    ended: ._stateController._state&4
    open: always
    noun: bloc
    verb: closed
    report: if-large
    ends-with: close()
    open-fix: >-
      Call close() on each {kept} in dispose() of the State that makes it, or make it in BlocProvider(create:), which closes it.
      BlocProvider.value closes nothing.

  - id: bloc-plumbing
    plumbing: {library: "package:bloc/", name: [_Emitter, _Handler]}
