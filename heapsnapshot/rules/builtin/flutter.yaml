# The Flutter framework. An older profile build has no class hierarchy, so a class is known by the
# private fields that it has or inherits. The first rule that fits applies.
version: 1
language: dart
rules:
  - id: flutter-packages
    framework:
      - flutter
      - flutter_driver
      - flutter_goldens
      - flutter_localizations
      - flutter_test
      - flutter_web_plugins
      - fuchsia_remote_debug_protocol
      - integration_test
      - sky_engine
      # The framework itself depends on these.
      - characters
      - collection
      - material_color_utilities
      - meta
      - vector_math

  # What flutter_test brings along. Other programs use these packages in their own right.
  - id: test-harness
    framework: [clock, fake_async, leak_tracker, leak_tracker_flutter_testing, leak_tracker_testing, matcher, stack_trace, stream_channel, test_api]
    along-with: flutter_test

  # A copy of the framework or of its engine, under whatever name.
  - id: flutter-copy
    framework-of: {name: BuildOwner, library: "*/src/widgets/framework.dart"}

  - id: flutter-engine-copy
    framework-of: {name: PlatformDispatcher, library: "*/ui.dart"}

  - id: state
    class: {fields: [_widget, _element]}
    ended:
      # One that has never been mounted has no widget yet.
      - ._element==null ._widget!=null
      # If dispose() throws, the State keeps its Element, which is defunct by then.
      - ended(._element)
    needed: needed(._element)
    noun: State
    finding: unmounted-state
    ends-with: dispose()
    ending: the State is disposed
    reruns: build(), didUpdateWidget() and didChangeDependencies()

  # It has a _lifecycleState too, so it stands before element.
  - id: binding
    class: {fields: [_transientCallbacks, _persistentCallbacks]}
    needed: always
    noun: binding
    report: never

  - id: element
    class: {fields: [_lifecycleState], if: ._lifecycleState.class==_ElementLifecycle}
    ended:
      - ._lifecycleState._name==defunct
      - ._lifecycleState._name==failed
      # An export of DevTools has no text, but unmounting also clears the widget.
      - ._widget==null unknown(._lifecycleState._name)
    needed:
      - ._lifecycleState._name==active
      - unknown(._lifecycleState._name) ._widget!=null
    noun: BuildContext
    verb: unmounted
    finding: unmounted-element
    ending: its widget leaves the tree
    note: One BuildContext can keep its whole page.
    goes-by-noun: true
    tree-node: true

  - id: route
    class: {fields: [_navigator, _popCompleter]}
    # A route that waits to be pushed has no navigator either. 24 is a Future's bits for a result.
    ended:
      - ._navigator==null ._disposeCompleter.future._state&24
      - ._navigator==null ._transitionCompleter.future._state&24
      # A profile build lacks those bits. A route gets its animation when it is pushed.
      - ._navigator==null ._animation!=null
    needed: ._navigator!=null
    noun: Route
    report: if-large

  # An entry without an overlay may just as well wait to be inserted.
  - id: overlay-entry
    class: {fields: [builder, _overlay, _maintainState]}
    ended: ._disposedByOwner==true
    noun: OverlayEntry
    report: never

  - id: image
    class: {fields: [_image, _disposed], library: ["*ui", "*ui.dart"]}
    ended: ._disposed==true
    noun: Image
    report: never

  # Without asserts, _debugDisposed is always false, and nothing else is proof.
  - id: render-object
    class: {fields: [parentData, _needsLayout, _owner]}
    ended: ._debugDisposed==true
    needed: ._owner!=null
    # One that has constraints has been laid out, and so was attached once.
    abandoned: ._owner==null ._constraints!=null
    abandoned-verb: detached
    noun: RenderObject
    report: if-large
    ends-with: detach()

  - id: animation-controller
    class: {fields: [_ticker, _simulation, _lastElapsedDuration]}
    ended: ._ticker==null
    noun: AnimationController
    report: never

  - id: scroll-position
    class: {fields: [_activity, isScrollingNotifier]}
    ended: ._activity==null
    noun: ScrollPosition
    report: never

  - id: layer
    class: {fields: [_refCount, _engineLayer, _debugDisposed]}
    ended: ._debugDisposed==true
    noun: Layer
    report: never

  - id: curved-animation
    class: {from: framework, fields: [isDisposed, reverseCurve]}
    ended: .isDisposed==true
    noun: CurvedAnimation
    report: never

  # Focus nodes and most controllers are ChangeNotifiers too.
  - id: change-notifier
    class: {fields: [_listeners, _notificationCallStackDepth]}
    ended:
      - ._debugDisposed==true
      # Many view models note it for themselves, and that holds without asserts too.
      - ._disposed==true or ._isDisposed==true or .disposed==true or .isDisposed==true
    # Only a debug build tells that one is made, and so would tell that it is disposed.
    open: ._debugCreationDispatched==true or ._creationDispatched==true or ._disposed==false or ._isDisposed==false
    open-fix: >-
      Call dispose() on each {kept} in dispose() of the State that makes it.
      With provider, make it in ChangeNotifierProvider(create:), which disposes it. ChangeNotifierProvider.value does not.
    noun: ChangeNotifier
    report: if-large
    ends-with: dispose()

  - id: flutter-plumbing
    plumbing:
      from: framework
      name:
        [ObserverList, HashedObserverList, _FrameCallbackEntry, Ticker, _WidgetTicker, TickerFuture, ImageStreamListener, _TaskEntry,
        HeapPriorityQueue, AppLifecycleListener, _ListenerEntry, FakeTimer]

  - id: debug-fields
    class: {from: framework}
    debug-only: [debug*, _debug*]

  - id: engine-debug-fields
    class: {library: "dart:ui"}
    debug-only: [debug*, _debug*]

  - id: widget-inspector
    class: {from: framework, library: "*/widget_inspector.dart"}
    debug-only: "*"

  - id: test-finder
    class: {from: framework, library: "*/finders.dart"}
    debug-only: "*"

  # In fake time, nobody answers them.
  - id: test-messages
    class: {from: framework, name: TestDefaultBinaryMessenger}
    debug-only: _pendingMessages

  - id: stateless-cleanup
    made-in: {extends: StatelessWidget}
    when: in dispose(), for which the widget must become a StatefulWidget

  # These two come first, since any advice about dispose() would be in vain.
  - id: failed-state
    kept: {fields: [_widget, _element], if: ._element._lifecycleState._name==failed}
    fix: >-
      {kept} threw an exception while it was being set up, most likely in initState(), so its dispose() never runs.
      Fix that exception, or register only after all that can throw.

  - id: inactive-state
    kept: {fields: [_widget, _element], if: ._element._lifecycleState._name==inactive}
    fix: >-
      {kept} has left the tree without being disposed, as happens after an exception in didUpdateWidget().
      Fix that exception: until then its dispose() never runs.

  # Whatever a scheduled Ticker leads to, the mistake is that it still runs.
  - id: running-animation
    under:
      - field: _transientCallbacks
      - fields: [callback]
        if: .callback.this._onTick.this.class==AnimationController or .callback.this._onTick.this._simulation!=null
    identity: animation
    culprit: the Ticker of a running AnimationController
    noun: running AnimationController
    fix: Dispose the AnimationController {when}. While it runs, the scheduler holds it and its listeners.

  - id: running-ticker
    under:
      - field: _transientCallbacks
      - {fields: [callback], if: .callback.this._onTick!=null}
    identity: ticker
    culprit: a running Ticker
    noun: running Ticker
    fix: Dispose the Ticker {when}.

  # The engine holds these.
  - id: view-factory
    made-by: registerViewFactory
    under: {library: "dart:_engine", name: PlatformViewManager}
    through: {function: "*", from: program}
    identity: view factory
    culprit: the view factories of platformViewRegistry
    noun: view factory
    fix: >-
      A view factory can never be removed, and keeps all that it captures. In {maker}, give registerViewFactory a static function
      that looks the element up by its id in a map of yours, and remove that entry {when}.

  - id: channel-handler
    through: {function: ["*Channel.setMethodCallHandler", "*Channel.setMessageHandler"]}
    identity: channel
    culprit: the handler of a {class}
    noun: channel handler
    fix: Call {method}(null) on the {class} {when}.

  - id: event-channel
    made-by: listen
    through: [{function: EventChannel.receiveBroadcastStream}, {from: sdk, fields: [_cancelFuture]}]
    identity: subscription
    culprit: a subscription to an EventChannel
    noun: stream subscription
    ends-with: cancel()
    fix: Keep the subscription that {maker} gets from listen(), and cancel it {when}.

  - id: fake-periodic-timer
    made-by: periodic
    through: {name: FakeTimer, if: .isPeriodic==true}
    not-through: {from: sdk, fields: [_cancelFuture]}
    identity: periodic timer
    culprit: a periodic Timer
    noun: periodic Timer
    ends-with: cancel()
    fix: Keep the Timer that {maker} starts, and cancel it {when}. A periodic one never ends by itself.

  - id: fake-timer
    made-by: Timer
    through: {name: FakeTimer, if: .isPeriodic==false}
    identity: timer
    culprit: a pending Timer
    noun: pending Timer
    ends-with: cancel()
    ends-by-itself: true
    fix: Keep the Timer that {maker} starts, and cancel it {when}. Until it fires, it keeps its callback alive.

  # It has added itself, so the State is no observer.
  - id: app-lifecycle-listener
    made-by: AppLifecycleListener
    through: {from: framework, name: AppLifecycleListener}
    culprit: an AppLifecycleListener in WidgetsBinding._observers
    noun: AppLifecycleListener
    ends-with: dispose()
    fix: Keep the AppLifecycleListener that {maker} makes, and call dispose() on it {when}.

  - id: binding-observer
    class: {fields: [_buildOwner]}
    field: _observers
    culprit: WidgetsBinding._observers
    noun: observer
    undo: WidgetsBinding.instance.removeObserver(this)

  - id: persistent-frame-callback
    field: _persistentCallbacks
    culprit: SchedulerBinding._persistentCallbacks
    noun: frame callback
    fix: A persistent frame callback can never be removed. Add one for the whole app, or use a Ticker and dispose it.

  - id: post-frame-callback
    field: _postFrameCallbacks
    culprit: SchedulerBinding._postFrameCallbacks
    noun: post-frame callback
    ends-by-itself: true
    fix: A post-frame callback stays until the next frame. If it adds itself again, stop doing so once its owner is disposed.

  - id: frame-callback
    field: _transientCallbacks
    culprit: SchedulerBinding._transientCallbacks
    noun: frame callback
    undo: SchedulerBinding.instance.cancelFrameCallbackWithId(id)

  - id: timings-callback
    field: _timingsCallbacks
    culprit: SchedulerBinding._timingsCallbacks
    noun: timings callback
    undo: SchedulerBinding.instance.removeTimingsCallback({callback})

  - id: pointer-route
    field: _globalRoutes
    noun: pointer route
    undo: pointerRouter.removeGlobalRoute({callback})

  - id: key-handler
    class: {fields: [_pressedKeys]}
    field: _handlers
    noun: key handler
    undo: HardwareKeyboard.instance.removeHandler({callback})

  - id: early-key-handler
    field: _earlyKeyEventHandlers
    culprit: the early key event handlers of FocusManager
    noun: key handler
    undo: FocusManager.instance.removeEarlyKeyEventHandler({callback})

  - id: late-key-handler
    field: _lateKeyEventHandlers
    culprit: the late key event handlers of FocusManager
    noun: key handler
    undo: FocusManager.instance.removeLateKeyEventHandler({callback})

  - id: raw-key-listener
    class: {fields: [_keysPressed]}
    field: _listeners
    noun: key listener
    undo: RawKeyboard.instance.removeListener({callback})

  - id: highlight-mode-listener
    class: {fields: [_highlightMode]}
    field: _listeners
    noun: listener
    undo: FocusManager.instance.removeHighlightModeListener({callback})

  - id: focus-node-context
    class: {extends: FocusNode}
    field: _context
    fix: >-
      A FocusNode keeps the BuildContext of the last widget that has used it, also after that is gone.
      Make the FocusNode in the State of that widget, and dispose it there.

  - id: image-listener
    class: {fields: [_currentImage]}
    field: _listeners
    noun: image listener
    undo: removeListener on the ImageStream
    keeps-holder: true

  - id: notifier-listener
    class: {fields: [_notificationCallStackDepth]}
    field: _listeners
    noun: listener
    undo: removeListener({callback})

  - id: animation-listener
    class: {fields: [_statusListeners]}
    field: _listeners
    noun: listener
    undo: removeListener({callback})

  - id: curved-animation-listener
    made-by: CurvedAnimation
    field: _statusListeners
    through: {from: framework, function: CurvedAnimation.*}
    not-through: {function: "*", from: program}
    noun: status listener
    remark: of CurvedAnimation objects
    fix: >-
      Each CurvedAnimation adds one to its parent. Use parent.drive(CurveTween(curve: …)) instead,
      or make it once, not in build(), and dispose it with its State.

  - id: status-listener
    field: _statusListeners
    noun: status listener
    undo: removeStatusListener({callback})

  - id: system-fonts-listener
    field: _systemFontsCallbacks
    noun: listener
    undo: systemFonts.removeListener({callback})

  - id: snack-bar
    field: _snackBars
    noun: SnackBar
    fix: >-
      A SnackBar waits in a queue until those before it have gone, and holds its action.
      Call clearSnackBars() on the ScaffoldMessenger before you show another, and when its page is closed.

  - id: material-banner
    field: _materialBanners
    noun: MaterialBanner
    undo: clearMaterialBanners() on the ScaffoldMessenger

  - id: will-pop-callback
    field: _willPopCallbacks
    noun: callback
    undo: removeScopedWillPopCallback({callback})

  - id: pop-entry
    class: {from: framework}
    field: _popEntries
    noun: PopEntry
    undo: unregisterPopEntry on the route

  - id: local-history-entry
    made-by: addLocalHistoryEntry
    class: {from: framework}
    field: _localHistory
    noun: LocalHistoryEntry
    undo: remove() on the LocalHistoryEntry

  - id: pointer-routes
    class: {fields: [_globalRoutes]}
    field: _routeMap
    noun: pointer route
    undo: pointerRouter.removeRoute(pointer, {callback})

  - id: semantics-action-listener
    field: _semanticsActionListeners
    noun: listener
    undo: SemanticsBinding.instance.removeSemanticsActionListener({callback})

  - id: back-button-callback
    class: {from: framework, name: "*BackButtonDispatcher"}
    field: _callbacks
    noun: callback
    undo: removeCallback({callback}) on the BackButtonDispatcher

  - id: scroll-notification-listener
    class: {from: framework, name: ScrollNotificationObserverState}
    field: _listeners
    noun: listener
    undo: removeListener({callback}) on the ScrollNotificationObserverState

  - id: action-listener
    class: {fields: [_currentCallingAction]}
    field: _listeners
    noun: action listener
    undo: removeActionListener({callback})

  - id: allocation-listener
    class: {fields: [_activeDispatchLoops]}
    field: _listeners
    noun: listener
    undo: FlutterMemoryAllocations.instance.removeListener({callback})

  - id: shortcut-entry
    field: _registeredShortcuts
    noun: ShortcutRegistryEntry
    undo: dispose() on the ShortcutRegistryEntry that addAll returns

  - id: scribble-client
    field: _scribbleClients
    noun: ScribbleClient
    undo: TextInput.unregisterScribbleElement(id)

  - id: last-image-listener-callback
    field: _onLastListenerRemovedCallbacks
    noun: callback
    undo: removeOnLastListenerRemovedCallback({callback})

  - id: composition-callback
    made-by: addCompositionCallback
    class: {fields: [_refCount, _engineLayer]}
    field: _callbacks
    noun: composition callback
    ends-with: call()
    fix: Keep the function that {maker} gets from addCompositionCallback(), and call it {when}.

  - id: license-collector
    made-by: addLicense
    field: static LicenseRegistry._collectors
    noun: license collector
    fix: A license collector can never be removed. Call LicenseRegistry.addLicense once, in main().

  # A RouteObserver has no other field, so it goes by what this one is.
  - id: route-subscriber
    class: {fields: [_listeners], if: ._listeners.type~RouteAware}
    field: _listeners
    noun: route subscriber
    undo: unsubscribe(this) on the RouteObserver
