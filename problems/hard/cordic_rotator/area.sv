// Two cycles a step: x and y take turns on one ripple adder and one shifter, and the halves of z
// on a 4-bit adder. The half turn is one more step, which adds the inputs to zero or subtracts
// them. The source holds the inputs.
module cordic_rotator (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              vectoring,
  input  logic signed [7:0] x,
  input  logic signed [7:0] y,
  input  logic signed [7:0] z,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [9:0] x_out,
  output logic signed [9:0] y_out,
  output logic signed [7:0] z_out
);
  localparam logic [63:0] Angles = {8'd1, 8'd3, 8'd1, 8'd3, 8'd5, 8'd10, 8'd19, 8'd32};

  // Adds or subtracts. The top bit of the result is the carry or borrow out of bit 3.
  function automatic logic [10:0] add(input logic [9:0] p, q, input logic minus, carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 10; i++) begin
      add[i] = p[i] ^ (q[i] ^ carry);
      carry  = (q[i] && carry) || (q[i] != carry && p[i] != minus);
      if (i == 3) add[10] = carry;
    end
  endfunction

  logic signed [9:0] other, by4, by2, shifted;
  logic [10:0]       sum, turned;
  logic [9:0]        old_x_l, addend;
  logic [3:0]        angle, z_half;
  logic [2:0]        step_q;
  logic              second_q, carry_q, flip, first, left, clear, open;

  // The steps are 7, for the half turn, and then 0 to 5. In a step's second cycle, the old y is in
  // `x_out` and the halves of z have changed places.
  assign out_valid = step_q == 3'd6;
  assign in_ready  = out_valid && out_ready;
  assign first     = &step_q[2:1];
  assign clear     = out_valid || !in_valid;
  assign flip      = vectoring ? x[7] : z[7] ^ z[6];
  assign left      = vectoring ? (second_q ? x_out[9] : y_out[9])
                               : !(second_q ? z_out[3] : z_out[7]);

  assign open = !clk && !second_q;
  always_latch if (open) old_x_l = x_out;

  assign other   = (old_x_l & {10{second_q}}) | (y_out & {10{!second_q && !first}});
  assign by4     = other >>> 4;
  assign by2     = (other & {10{step_q[2:1] == 2'd0}})
                 | (10'(other >>> 2) & {10{step_q[2:1] == 2'd1}})
                 | (by4 & {10{step_q[2:1] == 2'd2}});
  assign shifted = step_q[0] ? by2 >>> 1 : by2;
  assign addend  = shifted | (10'(x) & {10{first && !second_q}})
                 | (10'(y) & {10{first && second_q}});
  assign z_half  = second_q ? {z[7] ^ flip, z[6:4]} : z[3:0];
  assign angle   = Angles[{step_q, second_q, 2'd0}+:4];

  assign sum    = add(x_out & {10{!first}}, addend, first ? flip : left != second_q, 1'b0);
  assign turned = add(10'(z_out[3:0]), 10'(angle), left, carry_q && second_q);

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !(in_valid && out_valid && !out_ready);
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    second_q       <= !clear && !second_q;
    step_q         <= clear ? 3'd7 : step_q + 3'(second_q);
    {y_out, x_out} <= {sum[9:0], y_out};
    carry_q        <= turned[10];
    z_out          <= {first ? z_half : turned[3:0], z_out[7:4]};
  end
endmodule
