// The start bit travels through the shift register and marks the end, so there is no bit counter.
// The register fills with ones during the start bit, from two places, and a clock gate replaces
// its enables.
module uart_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       rx,
  output logic       valid,
  output logic [7:0] data,
  output logic       frame_error
);
  logic [8:0] frame_q;
  logic [2:0] timer_q;
  logic [1:0] past_q;
  logic       first_q, vote, tick, waiting, finish, feedback;

  // The timer is a shift register that steps through 0, 1, 2, 5, 3, 7, 6 and 4.
  assign feedback = (timer_q[1] && !timer_q[2])
                 || (!timer_q[1] && (timer_q[2] ? timer_q[0] : !timer_q[0] && !waiting));
  assign waiting  = first_q && (rx || !past_q[0]);
  assign tick     = &timer_q;
  assign vote     = (past_q[1] && past_q[0]) || (rx && (past_q[1] || past_q[0]));
  assign finish   = rst || (tick && ((first_q && vote) || (!first_q && !frame_q[0])));

  assign {frame_error, data} = {!frame_q[8], frame_q[7:0]};

  always_ff @(posedge clk) begin
    past_q  <= {past_q[0], rx};
    timer_q <= finish ? 3'd0 : {timer_q[1:0], feedback};
    first_q <= finish || (first_q && !tick);
    valid   <= finish && !rst && !first_q;
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic frame_clk;
  assign frame_clk = clk || !(first_q || tick);

  always_ff @(posedge frame_clk) begin
    frame_q <= {vote || !tick, frame_q[8:5], frame_q[4] || first_q, frame_q[3:1]};
  end
endmodule
