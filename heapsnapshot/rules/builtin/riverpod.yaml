# Riverpod 2 and 3. Where the two differ, version 3 comes first.
version: 1
language: dart
rules:
  # A plain provider without listeners is healthy. A family's member has been made for one argument, which may never come again.
  - id: riverpod-element
    class: {library: "package:riverpod/", fields: [_didCancelOnce, _didBuild]}
    ended:
      - ._disposed==true
      # In version 2 one that waits to be rebuilt is not mounted either.
      - ._mounted==false ._didBuild==true ._mustRecomputeState==false
    abandoned:
      - .provider.from!=null ._didCancelOnce==true .dependents.length==0 .provider.isAutoDispose==false
      - .provider.from!=null ._didCancelOnce==true .dependents.length==0 .ref._keepAliveLinks.length>0
      - ._origin.from!=null ._didCancelOnce==true ._dependents.length==0 ._providerDependents.length==0 not class~^AutoDispose
      - ._origin.from!=null ._didCancelOnce==true ._dependents.length==0 ._providerDependents.length==0 ._keepAliveLinks.length>0
      # It has no such list if only other providers have watched it.
      - ._origin.from!=null ._didCancelOnce==true ._dependents==null ._providerDependents.length==0 not class~^AutoDispose
      - ._origin.from!=null ._didCancelOnce==true ._dependents==null ._providerDependents.length==0 ._keepAliveLinks.length>0
    goes-by:
      - .provider.from
      - .provider
      - .provider.from._createFn
      - .provider._create
      - .provider._createNotifier
      - ._origin.from
      - ._origin
      - ._origin.from._createFn
      - ._origin._createFn
    noun: provider
    abandoned-verb: left without a listener
    report: if-large
    ending: the provider is disposed

  - id: riverpod-notifier
    class: {library: "package:riverpod/", fields: [_element]}
    ended: ended(._element)
    noun: Notifier
    report: if-large
    ending: its provider is disposed

  - id: riverpod-container
    class: {library: "package:riverpod/", name: ProviderContainer}
    ended: ._disposed==true
    report: if-large

  # It has the fields of a ChangeNotifier, but is only a part of its element.
  - id: riverpod-observable
    class: {library: "package:riverpod/", fields: [_notificationCallStackDepth]}
    ended: ._debugDisposed==true
    noun: part of a provider
    report: never

  - id: riverpod-plumbing
    plumbing: {library: "package:riverpod/", name: [$ProviderPointer, _StateReader, "*Subscription", "*SubscriptionView", $Ref]}

  # ref.watch() only passes on the hold of the provider that watches.
  - id: riverpod-watch
    class: {library: "package:riverpod/", name: "*Subscription", if: .source._didBuild!=null}
    effect: [source, _listener, _errorListener, listener, onError]

  - id: riverpod-dependents
    class: {library: "package:riverpod/", fields: [_providerDependents]}
    effect: _providerDependents

  - id: riverpod-debug-hook
    debug-only: static debugCanModifyProviders

  - id: riverpod-keep-alive
    made-by: keepAlive
    class: {library: "package:riverpod/"}
    field: [pointers, _stateReaders]
    kept: {fields: [_didCancelOnce], if: .ref._keepAliveLinks.length>0 or ._keepAliveLinks.length>0}
    culprit: the KeepAliveLinks of {kept}
    noun: provider
    fix: Close the link that {kept} gets from ref.keepAlive(), for example from a Timer that ref.onCancel starts. Until then autoDispose does nothing.

  - id: riverpod-family
    made-by: family
    class: {library: "package:riverpod/"}
    field: [pointers, _stateReaders]
    kept: {fields: [_didCancelOnce], if: .provider.from!=null or ._origin.from!=null}
    culprit: the family {kept} in its ProviderContainer
    noun: provider
    fix: Make {kept} autoDispose. Otherwise a family keeps a provider for each argument that it was ever called with.

  - id: riverpod-listener
    made-by: listen
    through: {library: "package:riverpod/", name: "*Subscription", if: .source.class==ProviderContainer ._listenedElement!=null}
    culprit: the listeners of {._listenedElement}
    noun: ProviderSubscription
    ends-with: close()
    fix: Use ref.listenManual in {maker}, or keep the subscription that listen() returns, and call close() on it {when}.

  - id: riverpod-2-listener
    made-by: listen
    through: {library: "package:riverpod/", name: "*Subscription", if: .source.class==ProviderContainer}
    culprit: the listeners of a provider
    noun: ProviderSubscription
    ends-with: close()
    fix: Use ref.listenManual in {maker}, or keep the subscription that listen() returns, and call close() on it {when}.

  - id: riverpod-notifier-cleanup
    made-in: {library: "package:riverpod/", fields: [_element]}
    when: in a callback that you give to ref.onDispose

  - id: riverpod-provider-cleanup
    made-in: {function: "*Provider", if: "function~'in _?[a-z][A-Za-z0-9]*Provider[(]'"}
    along-with: riverpod
    when: in a callback that you give to ref.onDispose
