// A locator has weak references to a Service (also held by a long strong route) and to a const Settings.
// Right answer: Service is held by app -> Shell.page -> ... and not by the locator; Settings is a constant and never goes.
import 'dart:developer';
import 'dart:typed_data';

class Service {
  final data = Uint8List(3000000);
}

class Settings {
  final String name;
  const Settings(this.name);
}

class Button {
  final void Function() onTap;
  Button(this.onTap);
}

class Page {
  final buttons = <Button>[];
}

class Shell {
  final page = Page();
}

final locator = <String, WeakReference<Object>>{};
final app = Shell();

void register() {
  final service = Service();
  locator['service'] = WeakReference(service);
  locator['settings'] = WeakReference(const Settings('dark'));
  app.page.buttons.add(Button(() => print(service.data.length)));
}

void main(List<String> args) {
  register();
  for (var r = 1; r <= 3; r++) {
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
}
