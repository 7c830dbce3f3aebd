// The start bit travels through the shift register and marks the end, so there is no bit counter.
// The older sample's flop takes the vote and keeps the stop bit, and the marker doubles as `valid`.
module uart_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       rx,
  output logic       valid,
  output logic [7:0] data,
  output logic       frame_error
);
  logic [2:0] timer_q;
  logic       previous_q, vote_q, first_q, last_q, vote, tick, rest, waiting, feedback;

  // Stored inverted, which is also the frame error.
  logic vote_n_q;
  assign vote_q = !vote_n_q;

  // The timer is a shift register that steps through 0, 1, 3, 7, 6, 5, 2 and 4. In the start bit it
  // skips 5 and 2.
  assign feedback = (rest && !waiting) || (!timer_q[2] && timer_q[0])
                 || (timer_q == 3'd6 && !first_q);
  assign waiting  = first_q && (rx || !previous_q);
  assign rest     = timer_q == 3'd0;
  assign tick     = timer_q == 3'd4;
  assign vote     = timer_q[1] ? previous_q
                               : (vote_q && previous_q) || (rx && (vote_q || previous_q));

  assign valid       = first_q && last_q;
  assign frame_error = vote_n_q;

  always_ff @(posedge clk) begin
    previous_q <= rx;
    vote_n_q   <= !vote;
    timer_q    <= rst ? 3'd0 : {timer_q[1:0], feedback};
    first_q    <= rst || (tick && last_q) || (first_q && (vote || !tick));
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic frame_clk, fill;
  assign fill      = rst || first_q;
  assign frame_clk = clk || !(fill || rest);

  // It fills with ones until the start bit is known.
  always_ff @(posedge frame_clk) begin
    data   <= {vote_q, data[7:1]} | (8'b10000100 & {8{first_q}});
    last_q <= !(data[0] || fill);
  end
endmodule
