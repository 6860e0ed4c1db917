# GetX 4, and the release candidates of 5.
version: 1
language: dart
rules:
  - id: get-controller
    class: {library: "package:get/", fields: [_initialized, _isClosed]}
    ended: ._isClosed==true
    open: always
    noun: controller
    verb: closed
    report: if-large
    ends-with: onClose()
    open-fix: Make each {kept} with Get.put, a binding or GetBuilder(init:), which close it with its route, or call onDelete() on it yourself.

  - id: get-worker
    class: {library: "package:get/", name: Worker}
    ended: ._disposed==true
    report: never

  - id: get-plumbing
    plumbing: {library: "package:get/", name: [_InstanceBuilderFactory, LightSubscription, GetStream, Worker, RxNotifier, Rx, Rxn*, RxString, RxInt, RxDouble, RxBool, RxNum]}

  # An Obx notes what it listens to. That passes no hold of the program's.
  - id: get-observer
    class: {library: "package:get/", name: RxNotifier}
    effect: _subscriptions

  - id: get-permanent-instance
    made-by: [put, putAsync, create]
    field: [static *._singl, static _singl]
    through: {name: _InstanceBuilderFactory, if: .permanent==true}
    culprit: the permanent instances of Get.put
    noun: Get.put registration
    fix: 'Leave out permanent: true where you put each {.dependency}, or call Get.delete with its tag and force: true when its page is closed. Without force, that does nothing.'

  - id: get-instance
    made-by: [put, lazyPut, putAsync, create]
    field: [static *._singl, static _singl]
    through: _InstanceBuilderFactory
    culprit: the instances of Get.put
    noun: Get.put registration
    fix: Call Get.delete for each {kept}, with its tag, when its page is closed.

  - id: get-worker-listener
    made-by: [ever, everAll, once, debounce, interval]
    through: {library: "package:get/", function: [ever, everAll, once, debounce, interval]}
    culprit: the listeners of {holder}
    noun: Worker
    ends-with: dispose()
    fix: Keep the Worker that {maker} gets from {method}(), and call dispose() on it {when}.

  - id: get-subscription
    made-by: [listen, listenAndPump]
    through: {library: "package:get/", name: LightSubscription}
    culprit: the listeners of {holder}
    noun: subscription
    ends-with: cancel()
    fix: Keep the subscription that {maker} gets from listen(), and cancel it {when}.

  - id: get-listener
    class: {library: "package:get/", fields: [_updaters]}
    field: _updaters
    noun: listener
    undo: removeListener({callback})
