// A table behind latches. One line for the value and one for the modulus cross at a gate that
// raises one line for the result, so few nets move. It takes over a thousand gates.
module modular_inverse (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [5:0] value,
  input  logic [5:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic       exists,
  output logic [5:0] inverse
);
  // The inverse of v modulo m, or 0 if it has none. It only fills the table.
  function automatic int invert(input int v, input int m);
    int a, b, x, y, times, spare;
    a = m;
    b = v;
    x = 0;
    y = 1;
    while (b != 0) begin
      times = a / b;
      spare = a - times * b;
      a     = b;
      b     = spare;
      spare = x - times * y;
      x     = y;
      y     = spare;
    end
    invert = a == 1 ? (x + m) % m : 0;
  endfunction

  // A bit for each value whose inverse modulo m is r.
  function automatic logic [63:0] partners(input int r, input int m);
    partners = 64'd0;
    for (int v = invert(r, m); v != 0 && v < 64; v = v + m) partners = partners | 64'd1 << v;
  endfunction

  logic [63:0] value_is, result_is;
  logic [31:0] half_is;
  logic [7:0]  value_high, value_low, half_high;
  logic [3:0]  half_low;

  // The table keeps its last inputs between offers.
  logic [5:0] value_l;
  logic [4:0] half_l;  // half the modulus, rounded down
  logic       open;
  assign open = !clk && in_valid;
  always_latch if (open) {value_l, half_l} = {value, modulus[5:1]};

  assign value_high = 8'd1 << value_l[5:3];
  assign value_low  = 8'd1 << value_l[2:0];
  assign half_high  = 8'd1 << half_l[4:2];
  assign half_low   = 4'd1 << half_l[1:0];

  for (genvar i = 0; i < 8; i++) begin : g_decode
    assign value_is[8*i+:8] = value_low & {8{value_high[i]}};
    assign half_is[4*i+:4]  = half_low & {4{half_high[i]}};
  end

  for (genvar r = 0; r < 64; r++) begin : g_result
    logic [31:0] fits;
    for (genvar half = 0; half < 32; half++) begin : g_modulus
      localparam logic [63:0] Partners = r <= 2 * half ? partners(r, 2 * half + 1) : 64'd0;
      if (Partners == 64'd0) assign fits[half] = 1'b0;
      else assign fits[half] = |(value_is & Partners);
    end
    assign result_is[r] = |(fits & half_is);
  end

  logic [7:0] result_high, result_low;
  for (genvar i = 0; i < 8; i++) begin : g_encode
    assign result_high[i] = |result_is[8*i+:8];
    assign result_low[i]  = |(result_is & {8{8'd1 << i}});
  end

  function automatic logic [2:0] encode(input logic [7:0] lines);
    encode = {|(lines & 8'hf0), |(lines & 8'hcc), |(lines & 8'haa)};
  endfunction

  assign inverse   = {encode(result_high), encode(result_low)};
  assign exists    = |result_high;
  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
