// No registers. The sum bits are the same for a + b, a - b and b - a, so only the carries need the
// sign, and nothing is swapped. The inputs are held in latches between offers. The path is long.
module decimal_add_subtract (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] a,
  input  logic [23:0] b,
  input  logic        subtract,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [23:0] result,
  output logic        carry,
  output logic        negative
);
  logic [23:0] x, y;
  logic [3:0]  raw;
  logic        minus, chain, tied;

  always_latch if (in_valid) {minus, x, y} = {subtract, a, b};

  // The lower digits are compared only if the top ones are equal.
  assign tied     = minus && x[23:20] == y[23:20];
  assign negative = minus && {x[23:20], x[19:0] & {20{tied}}} < {y[23:20], y[19:0] & {20{tied}}};

  logic [23:0] differ, makes;

  assign differ = x ^ y;

  // A place makes a carry or borrow, or else may pass one on.
  assign makes  = (x & y & {24{!minus}})
                | (differ & ((y & {24{minus && !negative}}) | (x & {24{negative}})));

  always @* begin
    chain = 1'b0;
    for (int d = 0; d < 6; d++) begin
      for (int i = 0; i < 4; i++) begin
        raw[i] = differ[4*d+i] ^ chain;
        chain  = makes[4*d+i] || (chain && differ[4*d+i] != minus);
      end

      // A digit that wraps is corrected by 6, up or down.
      chain          = chain || (raw[3] && |raw[2:1]);
      result[4*d+:4] = {chain ? raw[1] && (minus ? &raw[3:2] : !raw[3]) : raw[3],
                        raw[2] ^ (chain && raw[1] == minus), raw[1] ^ chain, raw[0]};
    end
  end

  assign carry = chain;

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
