// One digit adder works through the inputs that the source holds, and latches keep its digits. If a
// difference borrows at the end, a second pass subtracts the other way round. Up to 12 cycles.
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
  logic [5:0] at;
  logic [3:0] x, y, p, q, raw, digit;
  logic [2:0] place_q;
  logic       carry_q, chain, retry;

  // A Johnson counter.
  assign at = {place_q[2:1] == 2'b10, place_q[1:0] == 2'b10, place_q[2] && place_q[0],
               place_q[2:1] == 2'b01, place_q[1:0] == 2'b01, !place_q[2] && !place_q[0]};

  always @* begin
    {x, y} = 8'd0;
    for (int i = 0; i < 6; i++) {x, y} = {x, y} | ({a[4*i+:4], b[4*i+:4]} & {8{at[i]}});
  end

  // A difference inverts the smaller number's digit, and the carries in and out.
  always @* begin
    p     = x ^ {4{negative}};
    q     = y ^ {4{subtract && !negative}};
    chain = carry_q ^ subtract;
    for (int i = 0; i < 4; i++) begin
      raw[i] = p[i] ^ q[i] ^ chain;
      chain  = (p[i] && q[i]) || (chain && p[i] != q[i]);
    end
    chain = chain ^ subtract;
  end

  // A digit that wraps is corrected by 6, up or down.
  assign carry    = chain || (raw[3] && |raw[2:1]);
  assign digit[0] = raw[0];
  assign digit[1] = raw[1] ^ carry;
  assign digit[2] = raw[2] ^ (carry && raw[1] == subtract);
  assign digit[3] = carry ? raw[1] && (subtract ? &raw[3:2] : !raw[3]) : raw[3];

  assign retry     = at[5] && subtract && chain;
  assign out_valid = at[5] && !retry;
  assign in_ready  = out_valid && out_ready;

  for (genvar i = 0; i < 5; i++) begin : g_digit
    logic [3:0] digit_l;
    logic       open;

    assign open = !clk && at[i];
    always_latch if (open) digit_l = digit;
    assign result[4*i+:4] = digit_l;
  end
  assign result[23:20] = digit;

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    place_q  <= in_valid ? {place_q[1:0], !place_q[2]} : 3'd0;
    carry_q  <= in_valid && !at[5] && carry;
    negative <= in_valid && (retry || (negative && !at[5]));
  end
endmodule
