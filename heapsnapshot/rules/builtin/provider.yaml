# provider 5 and 6. What it hands out is mostly a ChangeNotifier, whose rules are the framework's.
version: 1
language: dart
rules:
  - id: provider-debug-binding
    debug-only: static ProviderBinding.debugInstance

  - id: provider-plumbing
    plumbing: {library: "package:provider/", name: [_CreateInheritedProviderState, _ValueInheritedProviderState, _ValueInheritedProvider]}
