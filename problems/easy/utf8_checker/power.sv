// Each group of flops is clocked only by the bytes that can change it, and only a long character's
// lead byte gets through the decoder. That costs three clock gates and their enables.
module utf8_checker (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       complete,
  output logic       error
);
  logic [5:0] bits;
  logic [1:0] left_q;
  logic       no_low_q, no_high_q, first, wide, lead, barred, follows, leads, no_low, no_high, bad;

  assign wide    = in_valid && data[7];
  assign lead    = wide && data[6];
  assign bits    = {data[5] && lead, data[4:0]};
  assign first   = left_q == 2'd0;
  assign barred  = (no_high_q && (data[5] || (left_q[0] && data[4])))
                || (no_low_q && !data[5] && !(left_q[0] && data[4]));
  assign follows = wide && !data[6] && !barred;
  assign leads   = bits[5] ? !(bits[4] && (bits[3] || (bits[2] && |bits[1:0])))
                           : data[6] && bits[4:1] != 4'd0;
  assign no_low  = !rst && first && bits[5] && bits[3:0] == 4'h0;
  assign no_high = !rst && first && bits[5] && bits[2] && !bits[1]
                && (bits[4] ? !bits[3] && !bits[0] : bits[3] && bits[0]);
  assign bad     = first ? wide && !leads : in_valid && !follows;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic busy_clk, left_clk, rare_clk;

  assign busy_clk = clk || !(rst || in_valid || complete);
  assign left_clk = busy_clk || !(rst || wide || (in_valid && !first));
  assign rare_clk = clk || !(rst || bad || error || no_low || no_high
                                  || (in_valid && (no_low_q || no_high_q)));

  always_ff @(posedge busy_clk) begin
    complete <= !rst && (first ? in_valid && !data[7] : !left_q[1] && follows);
  end

  always_ff @(posedge left_clk) begin
    if (rst || bad) left_q <= 2'd0;
    else left_q <= first ? {bits[5], !bits[5] || bits[4]} : {&left_q, !left_q[0]};
  end

  always_ff @(posedge rare_clk) begin
    error     <= !rst && bad;
    no_low_q  <= no_low;
    no_high_q <= no_high;
  end
endmodule
