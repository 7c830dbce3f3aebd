// Two bits of Gray code take every step, one flop at a time, and the three bits above them are
// clocked only when those wrap. The gates' enables have half a cycle.
module credit_tracker (
  input  logic clk,
  input  logic rst,
  input  logic request,
  input  logic refund,
  output logic grant,
  output logic all_home
);
  logic [1:0] low_q;
  logic [2:0] high_q;
  logic       step_clk, wrap_clk;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [1:0] low_n_q;
  assign low_q = ~low_n_q;
  logic [2:0] high_n_q;
  assign high_q = ~high_n_q;
  // The count is of credits spent. It stops at 30, so four bits tell that none is left.
  assign grant = request && !(&high_q && low_q[1]);
  assign all_home = high_q == 3'd0 && low_q == 2'd0;

  // The enables change only while the clock is high, so they need no latches.
  assign step_clk = clk || !(rst || grant != refund);
  assign wrap_clk = step_clk || !(rst || !low_q[0] && low_q[1] != refund);

  always_ff @(posedge step_clk) begin
    low_n_q <= ~(rst ? 2'd0 : refund ? {!low_q[0], low_q[1]} : {low_q[0], !low_q[1]});
  end
  always_ff @(posedge wrap_clk)
    high_n_q <= ~(rst ? 3'd0 : high_q ^
        {high_q[1:0] == {2{low_q[1]}}, high_q[0] == low_q[1], 1'b1});
endmodule
