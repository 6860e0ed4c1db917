// Right answer: healthy, since every key dies at once. With "kept" the keys stay, and `kept` leaks.
// dart healthy_expando.dart FOLDER expando|finalizer KEYS_A_ROUND [kept]
import 'dart:developer';

class Item {}

final tags = Expando<Item>();
final finalizer = Finalizer<Item>((_) {});
final kept = <Item>[];

@pragma('vm:never-inline')
void round(List<String> args) {
  for (var i = int.parse(args[2]); i > 0; i--) {
    final key = Item();
    if (args[1] == 'finalizer') {
      finalizer.attach(key, Item());
    } else {
      tags[key] = Item();
    }
    if (args.contains('kept')) kept.add(key);
  }
}

void main(List<String> args) async {
  round(args);
  for (var r = 1; r <= 3; r++) {
    round(args);
    await Future.delayed(Duration(milliseconds: 30));
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
}
