// One digit adder works through the inputs that the source holds, and latches keep its digits. A
// difference uses nines' complements, and takes a second pass if it carries. Up to 12 cycles.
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
  logic [3:0] x, y, p, sum, digit;
  logic [2:0] place_q;
  logic       carry_q, wraps, flip, retry;

  // A Johnson counter.
  assign at = {place_q[2:1] == 2'b10, place_q[1:0] == 2'b10, place_q[2] && place_q[0],
               place_q[2:1] == 2'b01, place_q[1:0] == 2'b01, !place_q[2] && !place_q[0]};

  always @* begin
    {x, y} = 8'd0;
    for (int i = 0; i < 6; i++) {x, y} = {x, y} | ({a[4*i+:4], b[4*i+:4]} & {8{at[i]}});
  end

  // The nines' complement of a digit if `on` is high, and otherwise the digit.
  function automatic logic [3:0] nines(input logic [3:0] d, input logic on);
    nines = {on ? d[3:1] == 3'd0 : d[3], d[2] ^ (on && d[1]), d[1], d[0] ^ on};
  endfunction

  assign p = nines(x, subtract);

  logic [3:0] chain;
  logic [2:0] raw;
  logic       eight, sixteen;

  assign chain[0] = carry_q;
  for (genvar i = 0; i < 3; i++) begin : g_bit
    assign raw[i]     = p[i] ^ y[i] ^ chain[i];
    assign chain[i+1] = (p[i] && y[i]) || ((p[i] ^ y[i]) && chain[i]);
  end

  // Whether the binary sum reaches 8, 16 and 10.
  assign eight   = p[3] || y[3] || chain[3];
  assign sixteen = (p[3] && y[3]) || ((p[3] || y[3]) && chain[3]);
  assign wraps   = sixteen || (eight && |raw[2:1]);

  assign sum[0] = raw[0];
  assign sum[1] = raw[1] ^ wraps;
  assign sum[2] = (sixteen && !raw[1]) || (raw[2] && (raw[1] || !eight));
  assign sum[3] = (sixteen && raw[1]) || (eight && !wraps);

  // The first pass of a difference makes 999999 - a + b, whose complement is a - b. If that
  // carries, a is the smaller, and the second pass adds the carry to make b - a.
  assign flip      = subtract && !negative;
  assign digit     = nines(sum, flip);
  assign carry     = wraps && !subtract;
  assign retry     = at[5] && flip && wraps;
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
    carry_q  <= in_valid && wraps && (flip || !at[5]);
    negative <= in_valid && (retry || (negative && !at[5]));
  end
endmodule
