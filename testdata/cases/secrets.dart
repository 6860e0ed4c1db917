// Sessions that leak with their tokens and passwords, and screens that leak beside them.
// Right answer: 3 HomeScreen and 9,000 Session leak, so no check of that may pass; a default report has no SECRET or PASSWORD.
import 'dart:developer';
import 'dart:typed_data';

class Screen {
  final pixels = Uint8List(200000);
}

class HomeScreen extends Screen {}

class Session {
  Session(this.token, this.password);

  final String token;
  final String password;
}

final leaked = <Screen>[];
final sessions = <String, Session>{};

@pragma('vm:never-inline')
void round(int r) {
  leaked.add(HomeScreen());
  for (var i = 0; i < 3000; i++) {
    final token = 'sk_live_SECRET${r}_$i${'x' * 200}';
    sessions[token] = Session(token, 'hunter2-PASSWORD-$r-$i');
  }
}

void main(List<String> args) {
  for (var r = 1; r <= 3; r++) {
    round(r);
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$r.heapsnapshot');
  }
}
