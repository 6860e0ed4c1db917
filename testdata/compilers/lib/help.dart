// This page is never opened. Its State has the name of one in main.dart.
import 'package:flutter/widgets.dart';

class HelpPage extends StatefulWidget {
  @override
  State createState() => _ReviewPageState();
}

class _ReviewPageState extends State {
  int visits = 0;

  @override
  void initState() => print(visits++);
}
