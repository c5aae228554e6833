import java.io.ByteArrayOutputStream;

/** WebAssembly's binary encoding, written a piece at a time. */
final class Code extends ByteArrayOutputStream {
  static final int UNREACHABLE = 0x00;
  static final int BLOCK = 0x02;
  static final int LOOP = 0x03;
  static final int IF = 0x04;
  static final int END = 0x0b;
  static final int BR = 0x0c;
  static final int BR_IF = 0x0d;
  static final int BR_TABLE = 0x0e;
  static final int RETURN = 0x0f;
  static final int CALL = 0x10;
  static final int LOCAL_GET = 0x20;
  static final int LOCAL_SET = 0x21;
  static final int GLOBAL_GET = 0x23;
  static final int GLOBAL_SET = 0x24;
  static final int I32_EQZ = 0x45;
  static final int I32_LT_U = 0x49;
  static final int I32_SUB = 0x6b;

  /** The type of a block that leaves no value. */
  static final int VOID = 0x40;

  static final int I32 = 0x7f;
  static final int I64 = 0x7e;
  static final int F64 = 0x7c;

  Code op(int opcode) {
    write(opcode);
    return this;
  }

  Code op(int opcode, int operand) {
    return op(opcode).unsigned(operand);
  }

  Code unsigned(int value) {
    return value < 0x80 ? op(value) : op(value & 0x7f | 0x80).unsigned(value >> 7);
  }

  Code constant(int value) {
    op(0x41);
    int rest = value;
    for (; rest < -0x40 || rest >= 0x40; rest >>= 7) {
      op(rest & 0x7f | 0x80);
    }
    return op(rest & 0x7f);
  }

  Code zero(int type) {
    return switch (type) {
      case I32 -> constant(0);
      case I64 -> op(0x42, 0);
      case F64 -> op(0x44).add(new byte[Double.BYTES]);
      default -> throw new IllegalArgumentException("Unexpected value type " + type);
    };
  }

  Code add(byte[] bytes) {
    writeBytes(bytes);
    return this;
  }

  Code sized(byte[] bytes) {
    return unsigned(bytes.length).add(bytes);
  }
}
