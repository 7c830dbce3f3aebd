// One ripple adder with an end-around carry serves both sums, which change places after each step.
// The source holds the byte, and the second step drives the result as it is made.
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
    for (int i = 0; i < 8; i++) carry = p[i] && q[i] || (p[i] || q[i]) && carry;
    for (int i = 0; i < 8; i++) begin
      add_mod[i] = odd[i] ^ carry;
      carry      = p[i] && q[i] || odd[i] && carry;
    end
  endfunction

  logic [7:0] total;

  assign in_ready = out_valid && out_ready;
  assign checksum = {total, newer_q};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic sums_clk;
  assign sums_clk = clk || !(in_valid && (!out_valid || out_ready));

  logic [7:0] newer_q;
  always_ff @(posedge sums_clk) newer_q <= total;

  logic [7:0] older_q, older_n_q;
  always_ff @(posedge sums_clk) older_n_q <= ~newer_q;
  assign older_q = ~older_n_q;
  assign total = add_mod(first ? 8'd0 : older_q, out_valid ? newer_q : data);

  always_ff @(posedge clk) out_valid <= in_valid && !in_ready;
endmodule
