// B is stored a byte late, so both adders start from flops or inputs, and neither feeds the other's
// glitches. The clock runs once for each byte, and the inputs are held at zero in between.
module fletcher_checksum (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        first,
  input  logic [7:0]  data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] checksum
);
  // The carry out of p + q + 1 says that the sum wraps, and is then also the 1 to add.
  function automatic logic [7:0] add_mod(input logic [7:0] p, q);
    logic [7:0] odd;
    logic       carry;
    odd   = p ^ q;
    carry = 1'b1;
    for (int i = 0; i < 8; i++) carry = p[i] && q[i] || odd[i] && carry;
    for (int i = 0; i < 8; i++) begin
      add_mod[i] = (odd[i] || carry) && !(odd[i] && carry);
      carry      = p[i] && q[i] || (p[i] || q[i]) && carry;
    end
  endfunction

  logic [7:0] low_q, before_q;
  logic       restart;

  assign in_ready = !out_valid || out_ready;
  assign restart  = in_valid && first;
  assign checksum = {add_mod(before_q, low_q), low_q};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !(in_valid && in_ready);
  always_ff @(posedge byte_clk) begin
    low_q    <= add_mod(!restart ? low_q : 8'd0, in_valid ? data : 8'd0);
    before_q <= restart ? 8'd0 : checksum[15:8];
  end

  logic valid_clk;
  assign valid_clk = clk || !(rst || (out_valid ? out_ready && !in_valid : in_valid));
  always_ff @(posedge valid_clk) out_valid <= !rst && !out_valid;
endmodule
