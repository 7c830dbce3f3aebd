// A bit timer marks the start and the sample point of each bit. One state machine follows the frame on the
// bus, whoever sends it, with all three CRCs running until the format is known. The frame to send stays in
// a buffer for its retries, and received words go out as they arrive, the last one held back until EOF.
module can_controller (
  input  logic        clk,
  input  logic        rst,
  input  logic [3:0]  nom_prescale,
  input  logic [4:0]  nom_seg1,
  input  logic [3:0]  nom_seg2,
  input  logic [3:0]  nom_sjw,
  input  logic [3:0]  data_prescale,
  input  logic [3:0]  data_seg1,
  input  logic [2:0]  data_seg2,
  input  logic [2:0]  data_sjw,
  input  logic        tdc_enable,
  input  logic [4:0]  tdc_offset,
  input  logic        exception_enable,
  input  logic        monitor,
  input  logic        restricted,
  input  logic        can_rx,
  output logic        can_tx,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [31:0] s_axis_tdata,
  input  logic        s_axis_tlast,
  input  logic        tx_abort,
  output logic [2:0]  tx_result,
  input  logic        rx_busy,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [31:0] m_axis_tdata,
  output logic        m_axis_tlast,
  output logic        m_axis_tuser,
  output logic [8:0]  tec,
  output logic [7:0]  rec,
  output logic [1:0]  fault_state,
  output logic [2:0]  last_error
);
  // The states of a frame are in the order of its fields.
  localparam logic [4:0] ID_BASE = 0, SRR = 1, IDE = 2, ID_EXTENSION = 3, RTR = 4, FDF = 5, R0 = 6, RES = 7,
                         BRS = 8, ESI = 9, DLC = 10, DATA = 11, STUFF_COUNT = 12, CRC = 13, CRC_DELIMITER = 14,
                         ACK = 15, LATE_ACK = 16, AFTER_ACK = 17, ACK_DELIMITER = 18, EOF = 19,
                         ACTIVE_FLAG = 20, PASSIVE_FLAG = 21, OVERLOAD_FLAG = 22, AFTER_FLAG = 23,
                         DELIMITER = 24, INTERMISSION = 25, SUSPENDED = 26, IDLE = 27, INTEGRATING = 28;
  localparam logic [2:0] NO_ERROR = 0, STUFF_ERROR = 1, FORM_ERROR = 2, ACK_ERROR = 3, BIT_ERROR = 4, CRC_ERROR = 5;
  localparam logic [2:0] WAITING = 0, SENT = 1, EXHAUSTED = 2, ABORTED = 3, WENT_OFF = 4;
  localparam logic [14:0] POLY15 = 15'h4599;
  localparam logic [16:0] POLY17 = 17'h1685B;
  localparam logic [20:0] POLY21 = 21'h102899;

  logic [4:0] state_q;
  logic [8:0] count_q;  // bits so far in this state, without stuff bits
  logic       transmitter_q, sending_q, fast_q, after_fdf_q;
  logic       tx_q, previous_q;  // the bit being sent, and the latest bit value
  logic       pending_q, marked_q;

  wire passive = tec[7] || rec[7];
  wire listening = monitor || restricted;
  wire ready = pending_q && !marked_q && !listening;

  assign can_tx = tx_q || monitor;
  assign fault_state = tec[8] ? 2'd2 : {1'b0, passive};
  assign s_axis_tready = !pending_q;

  // Bit timing

  logic [3:0] divider_q;
  logic [4:0] quantum_q;  // counts from 0 at the start of a bit, and again after its sample point
  logic       sampled_q, level_q, may_sync_q;

  wire       tick = divider_q == (fast_q ? data_prescale : nom_prescale);
  wire       level = can_rx && (tx_q || !monitor);
  wire [4:0] seg1 = fast_q ? {1'b0, data_seg1} : nom_seg1;
  wire [4:0] seg2 = fast_q ? {2'b0, data_seg2} : {1'b0, nom_seg2};
  wire [4:0] sjw = fast_q ? {2'b0, data_sjw} : {1'b0, nom_sjw};

  wire       third_of_intermission = state_q == INTERMISSION && count_q[1];
  wire       between_frames = third_of_intermission || state_q == SUSPENDED || state_q == IDLE;
  wire       hard = between_frames || state_q == INTEGRATING || after_fdf_q;
  wire       fall = level_q && !level;
  wire       sync = fall && may_sync_q && !(fast_q && sending_q) && (sampled_q || tx_q);
  wire [4:0] phase_error = sampled_q ? seg2 - quantum_q : quantum_q;
  wire       restart = sync && (hard || phase_error <= sjw);
  wire [4:0] quantum = !sync ? quantum_q : sampled_q ? quantum_q + sjw : quantum_q - sjw;
  wire [4:0] next_quantum = quantum + 5'd1;
  wire       sample = tick && !sampled_q && !sync && quantum_q == seg1;
  wire       start = tick && sampled_q && (restart || next_quantum == seg2);

  wire compensating = fast_q && sending_q && tdc_enable;
  wire value = compensating ? tx_q : level;

  always_ff @(posedge clk) begin
    if (rst) begin
      divider_q <= 4'd1;
      quantum_q <= 5'd0;
      sampled_q <= 1'b0;
      level_q <= 1'b1;
      may_sync_q <= 1'b1;
    end else if (tick) begin
      divider_q <= 4'd1;
      level_q <= level;
      quantum_q <= restart ? 5'd1 : sample || start ? 5'd0 : next_quantum;
      if (sample) begin
        sampled_q <= 1'b1;
        may_sync_q <= value;
      end else begin
        if (start) sampled_q <= 1'b0;
        if (sync) may_sync_q <= 1'b0;
      end
    end else begin
      divider_q <= divider_q + 4'd1;
    end
  end

  // Delay compensation: the bits in flight wait in a ring, which a second, later bit timer reads.

  logic [31:0] flight_q;
  logic [4:0]  flight_in_q, flight_out_q;
  logic [5:0]  delay_q;
  logic [6:0]  echo_lag_q;  // cycles until the first comparison
  logic [3:0]  echo_divider_q;
  logic [4:0]  echo_quantum_q;
  logic        measuring_q, echo_started_q, echo_differed_q;

  wire echo_running = echo_started_q && echo_lag_q == 7'd1;
  wire echo_due = echo_running && echo_divider_q == 4'd1 && echo_quantum_q == 5'd0;
  wire echo = flight_out_q == flight_in_q ? tx_q : flight_q[flight_out_q];
  wire echo_differs = compensating && (echo_differed_q || (echo_due && echo != can_rx));

  always_ff @(posedge clk) begin
    if (state_q == RES && start) begin
      delay_q <= 6'd1;
      measuring_q <= 1'b1;
    end else if (measuring_q) begin
      if (can_rx && delay_q != 6'd63) delay_q <= delay_q + 6'd1;
      else measuring_q <= 1'b0;
    end
    if (compensating) begin
      echo_differed_q <= echo_differs;
      if (start) echo_started_q <= 1'b1;
      if (start && echo_started_q) begin
        flight_q[flight_in_q] <= tx_q;
        flight_in_q <= flight_in_q + 5'd1;
      end
      if (echo_due) flight_out_q <= flight_out_q + 5'd1;
      if (!echo_running) begin
        if (echo_started_q) echo_lag_q <= echo_lag_q - 7'd1;
      end else if (echo_divider_q == data_prescale) begin
        echo_divider_q <= 4'd1;
        echo_quantum_q <= echo_quantum_q == seg1 + seg2 ? 5'd0 : echo_quantum_q + 5'd1;
      end else begin
        echo_divider_q <= echo_divider_q + 4'd1;
      end
    end else if (state_q == BRS) begin
      {flight_in_q, flight_out_q, echo_quantum_q, echo_started_q, echo_differed_q} <= '0;
      echo_lag_q <= {1'b0, delay_q} + {2'b0, tdc_offset};
      echo_divider_q <= 4'd1;
    end
  end

  // The frame to send

  logic [31:0] tx_head_q;
  logic [4:0]  tx_control_q;
  logic [31:0] tx_data_q[16];
  logic [4:0]  beat_q;  // the header has the two numbers below 0
  logic [2:0]  attempts_q;

  wire tx_fdf = tx_head_q[31];
  wire tx_ide = tx_head_q[30];
  wire tx_rtr = tx_head_q[29] && !tx_fdf;
  wire tx_beat = s_axis_tvalid && s_axis_tready;

  // The frame on the bus

  logic [28:0] id_q;
  logic        rtr_q, ide_q, fdf_q, brs_q, esi_q;
  logic [3:0]  dlc_q;
  logic [2:0]  run_q, stuffs_q;
  logic        stuffed_q, corrupt_q;
  logic [14:0] crc15_q;
  logic [16:0] crc17_q;
  logic [20:0] crc21_q;

  wire [3:0] dlc = state_q == DLC ? {dlc_q[2:0], value} : dlc_q;
  wire [6:0] length = !fdf_q && rtr_q ? 7'd0
                    : !dlc[3] ? {3'b0, dlc}
                    : !fdf_q ? 7'd8
                    : dlc <= 4'd12 ? 7'd8 + {2'b0, dlc[2:0], 2'b0}
                    : dlc[1] ? (dlc[0] ? 7'd64 : 7'd48) : 7'd32;
  wire       long_crc = dlc_q > 4'd10;
  wire [2:0] gray = stuffs_q ^ (stuffs_q >> 1);
  wire [3:0] stuff_count = {gray, stuffs_q[0]};
  wire       check_bit = state_q == STUFF_COUNT ? stuff_count[~count_q[1:0]]
                       : !fdf_q ? crc15_q[14] : long_crc ? crc21_q[20] : crc17_q[16];
  wire       checking = state_q == STUFF_COUNT || state_q == CRC;
  wire       dynamic_stuff = run_q == 3'd5 && (state_q <= DATA || (state_q <= CRC_DELIMITER && !fdf_q));
  wire       fixed_stuff = fdf_q && checking && count_q[1:0] == 2'd0 && !stuffed_q;
  wire       stuff = dynamic_stuff || fixed_stuff;
  wire       arbitrating = state_q <= (tx_ide ? RTR : SRR);
  wire       dominant_flag = state_q == ACTIVE_FLAG || state_q == OVERLOAD_FLAG;
  wire [4:0] data_index = {count_q[4:3], ~count_q[2:0]};
  wire [4:0] after_data = fdf_q ? STUFF_COUNT : CRC;
  wire [31:0] tx_word = tx_data_q[count_q[8:5]];

  function automatic logic own_bit();
    case (state_q)
      ID_BASE: own_bit = tx_head_q[5'd28 - count_q[4:0]];
      SRR: own_bit = tx_ide || tx_rtr;
      IDE: own_bit = tx_ide;
      ID_EXTENSION: own_bit = tx_head_q[5'd17 - count_q[4:0]];
      RTR: own_bit = tx_rtr;
      FDF: own_bit = tx_fdf;
      R0, RES: own_bit = 1'b0;
      BRS: own_bit = tx_control_q[4];
      ESI: own_bit = passive;
      DLC: own_bit = tx_control_q[{1'b0, ~count_q[1:0]}];
      DATA: own_bit = tx_word[data_index];
      STUFF_COUNT, CRC: own_bit = check_bit;
      default: own_bit = 1'b1;
    endcase
  endfunction

  always_ff @(posedge clk) begin
    if (sample) begin
      previous_q <= value;
      stuffed_q <= stuff;
      run_q <= value == previous_q ? run_q + 3'd1 : 3'd1;
      if (between_frames) begin
        // The values that follow a SOF.
        run_q <= 3'd1;
        stuffs_q <= 3'd0;
        crc15_q <= 15'd0;
        crc17_q <= POLY17;
        crc21_q <= POLY21;
        {id_q, fdf_q, brs_q, esi_q, corrupt_q} <= '0;
      end else begin
        if (dynamic_stuff) stuffs_q <= stuffs_q + 3'd1;
        if (!fixed_stuff) begin
          crc17_q <= (crc17_q << 1) ^ (crc17_q[16] != value ? POLY17 : 17'd0);
          crc21_q <= (crc21_q << 1) ^ (crc21_q[20] != value ? POLY21 : 21'd0);
        end
        if (!stuff) begin
          crc15_q <= (crc15_q << 1) ^ (crc15_q[14] != value ? POLY15 : 15'd0);
          if (checking && value != check_bit) corrupt_q <= 1'b1;
          case (state_q)
            ID_BASE: id_q[28:18] <= {id_q[27:18], value};
            ID_EXTENSION: id_q[17:0] <= {id_q[16:0], value};
            SRR, RTR: rtr_q <= value;
            IDE: ide_q <= value;
            FDF: fdf_q <= value;
            BRS: brs_q <= value;
            ESI: esi_q <= value;
            DLC: dlc_q <= dlc;
            default: ;
          endcase
        end
      end
    end
  end

  // Errors that the present bit's value would show

  wire must_be_recessive = state_q == CRC_DELIMITER || state_q == ACK_DELIMITER
                        || (state_q == EOF && (sending_q || count_q[2:0] != 3'd6))
                        || (state_q == DELIMITER && count_q[2:0] != 3'd6);
  wire ack_delimiter = state_q == ACK_DELIMITER || (state_q == AFTER_ACK && value);
  wire last_ack_slot = state_q == (fdf_q ? LATE_ACK : ACK);
  wire overwritten = sending_q && tx_q && !value;
  wire lost = overwritten && arbitrating && !stuff;
  wire exception = state_q == RES && !stuff && value;

  wire [2:0] error = (!tx_q && value) || echo_differs ? BIT_ERROR
                   : overwritten && arbitrating ? (stuff ? STUFF_ERROR : NO_ERROR)
                   : overwritten && (state_q < ACK || must_be_recessive) ? BIT_ERROR
                   : stuff ? (value != previous_q ? NO_ERROR : fixed_stuff ? FORM_ERROR : STUFF_ERROR)
                   : (must_be_recessive && !value) || (exception && !exception_enable) ? FORM_ERROR
                   : sending_q && last_ack_slot && value ? ACK_ERROR
                   : ack_delimiter && corrupt_q ? CRC_ERROR
                   : NO_ERROR;
  wire failed = error != NO_ERROR;

  // Fault confinement

  logic       ack_owed_q;     // a passive transmitter's ACK error has yet to be charged
  logic       flag_ended_q;   // the bit before was the last of an error flag
  logic [6:0] recoveries_q;

  wire excused = error == STUFF_ERROR || (error == ACK_ERROR && passive);
  wire charged = failed ? (transmitter_q ? !excused : dominant_flag)
               : !value && (state_q == PASSIVE_FLAG ? ack_owed_q
                          : state_q == AFTER_FLAG && (count_q[2:0] == 3'd7 || (flag_ended_q && !transmitter_q)));
  wire goes_off = charged && transmitter_q && tec[7:3] == 5'd31;
  wire succeeded = sending_q && state_q == EOF && count_q[2:0] == 3'd6 && value;
  wire received = !sending_q && state_q == EOF && count_q[2:0] == 3'd5 && value;
  wire integrated = state_q == INTEGRATING && value && count_q[3:0] == 4'd10;
  wire recovered = integrated && recoveries_q == 7'd127;
  wire [8:0] raised_rec = {1'b0, rec} + (charged ? 9'd8 : 9'd1);

  always_ff @(posedge clk) begin
    if (rst) begin
      tec <= 9'd0;
      rec <= 8'd0;
      last_error <= NO_ERROR;
      recoveries_q <= 7'd0;
    end else if (sample) begin
      if (failed || succeeded || received) last_error <= error;
      if (failed) ack_owed_q <= error == ACK_ERROR;
      else if (!value) ack_owed_q <= 1'b0;
      if (integrated && tec[8]) recoveries_q <= recoveries_q + 7'd1;
      if (recovered) begin
        tec <= 9'd0;
        rec <= 8'd0;
      end else if (transmitter_q) begin
        if (charged) tec <= tec + 9'd8;
        else if (succeeded && tec != 9'd0) tec <= tec - 9'd1;
      end else if (!listening) begin
        if (charged || failed) rec <= raised_rec[8] ? 8'd255 : raised_rec[7:0];
        else if (state_q == ACK && !tx_q && rec != 8'd0) rec <= rec[7] ? 8'd119 : rec - 8'd1;
      end
    end
  end

  // The protocol's state machine

  logic [1:0] pauses_q;

  wire pauses = rx_busy && !transmitter_q && !pauses_q[1];
  wire [4:0] overload = restricted ? INTEGRATING : OVERLOAD_FLAG;
  wire suspends = transmitter_q && passive && state_q != IDLE;
  wire joins = between_frames && !value && ready && !suspends;
  wire [4:0] crc_last = !fdf_q ? 5'd14 : long_crc ? 5'd20 : 5'd16;

  task automatic enter(input logic [4:0] state);
    state_q <= state;
    count_q <= 9'd0;
  endtask

  task automatic advance;
    count_q <= count_q + 9'd1;
    case (state_q)
      ID_BASE: if (count_q[3:0] == 4'd10) enter(SRR);
      SRR: enter(IDE);
      IDE: enter(value ? ID_EXTENSION : FDF);
      ID_EXTENSION: if (count_q[4:0] == 5'd17) enter(RTR);
      RTR: enter(FDF);
      FDF: begin
        enter(value ? RES : ide_q ? R0 : DLC);
        after_fdf_q <= value;
      end
      RES: enter(value ? INTEGRATING : BRS);
      BRS: begin
        enter(ESI);
        fast_q <= value;
      end
      R0, ESI: enter(DLC);
      DLC: if (count_q[1:0] == 2'd3) enter(length == 7'd0 ? after_data : DATA);
      DATA: if (count_q == {length[5:0] - 6'd1, 3'd7}) enter(after_data);
      STUFF_COUNT: if (count_q[1:0] == 2'd3) enter(CRC);
      CRC: if (count_q[4:0] == crc_last) enter(CRC_DELIMITER);
      CRC_DELIMITER: begin
        enter(ACK);
        fast_q <= 1'b0;
      end
      ACK, LATE_ACK: enter(!fdf_q ? ACK_DELIMITER : sending_q && value ? LATE_ACK : AFTER_ACK);
      AFTER_ACK, ACK_DELIMITER: enter(value ? EOF : ACK_DELIMITER);
      EOF, DELIMITER: begin
        if (count_q[2:0] == 3'd6) begin
          enter(value && !pauses ? INTERMISSION : overload);
          if (value && pauses) pauses_q <= pauses_q + 2'd1;
        end
      end
      ACTIVE_FLAG, OVERLOAD_FLAG, PASSIVE_FLAG: begin
        if (value != previous_q) begin
          count_q <= 9'd1;
        end else if (count_q[2:0] == 3'd5) begin
          enter(AFTER_FLAG);
          flag_ended_q <= state_q != OVERLOAD_FLAG;
        end
      end
      AFTER_FLAG: begin
        flag_ended_q <= 1'b0;
        if (value) enter(DELIMITER);
      end
      INTERMISSION: begin
        if (third_of_intermission) enter(suspends ? SUSPENDED : IDLE);
        else if (!value) enter(overload);
      end
      SUSPENDED: if (count_q[2:0] == 3'd7) enter(IDLE);
      INTEGRATING: if (integrated || !value) enter(integrated && (recovered || !tec[8]) ? IDLE : INTEGRATING);
      default: ;
    endcase
  endtask

  always_ff @(posedge clk) begin
    if (rst) begin
      enter(INTEGRATING);
      {transmitter_q, sending_q, fast_q, after_fdf_q} <= '0;
      tx_q <= 1'b1;
    end else if (sample) begin
      after_fdf_q <= 1'b0;
      if (failed || lost || succeeded) sending_q <= 1'b0;
      if (lost) transmitter_q <= 1'b0;
      if (failed || goes_off) begin
        enter(goes_off || restricted ? INTEGRATING : passive ? PASSIVE_FLAG : ACTIVE_FLAG);
        fast_q <= 1'b0;
      end else if (between_frames && !value) begin
        enter(ID_BASE);
        pauses_q <= 2'd0;
        sending_q <= sending_q || joins;
        transmitter_q <= sending_q || joins;
      end else if (!stuff) begin
        advance;
      end
    end else if (tick) begin
      if (state_q == INTEGRATING && fall) count_q <= 9'd0;
      if (start) begin
        if (state_q == IDLE) begin
          tx_q <= !ready;
          sending_q <= ready;
          transmitter_q <= ready;
        end else if (sending_q) begin
          tx_q <= stuff ? !previous_q : own_bit();
        end else begin
          tx_q <= !(dominant_flag || (state_q == ACK && !corrupt_q));
        end
      end
    end
  end

  // The stream of frames to send

  wire attempt_failed = sending_q && (failed || lost);
  wire [2:0] outcome = succeeded ? SENT
                     : goes_off ? WENT_OFF
                     : marked_q && (!sending_q || attempt_failed) ? ABORTED
                     : attempt_failed && attempts_q == 3'd1 ? EXHAUSTED
                     : WAITING;

  always_ff @(posedge clk) begin
    if (rst) begin
      pending_q <= 1'b0;
      beat_q <= 5'd30;
      tx_result <= WAITING;
    end else if (tx_beat) begin
      if (!beat_q[4]) tx_data_q[beat_q[3:0]] <= s_axis_tdata;
      else if (!beat_q[0]) tx_head_q <= s_axis_tdata;
      else {attempts_q, tx_control_q} <= {s_axis_tdata[10:8], s_axis_tdata[4:0]};
      beat_q <= s_axis_tlast ? 5'd30 : beat_q + 5'd1;
      pending_q <= s_axis_tlast;
      marked_q <= 1'b0;
      if (s_axis_tlast) tx_result <= WAITING;
    end else if (pending_q) begin
      if (tx_abort) marked_q <= 1'b1;
      if (sample) begin
        if (attempt_failed && attempts_q != 3'd0) attempts_q <= attempts_q - 3'd1;
        pending_q <= outcome == WAITING;
        tx_result <= outcome;
      end
    end
  end

  // The stream of received frames

  logic [31:0] word_q;
  logic        open_q, discard_q;

  wire receiving = sample && !sending_q && !stuff;

  task automatic offer(input logic [31:0] data, input logic last);
    m_axis_tvalid <= 1'b1;
    m_axis_tdata <= data;
    m_axis_tlast <= last;
    m_axis_tuser <= discard_q;
    open_q <= !last;
  endtask

  always_ff @(posedge clk) begin
    if (rst) begin
      {m_axis_tvalid, open_q, discard_q} <= '0;
    end else begin
      if (m_axis_tready) m_axis_tvalid <= 1'b0;
      if (sample && failed && open_q) discard_q <= 1'b1;
      if (discard_q && !m_axis_tvalid) begin
        offer(word_q, 1'b1);
        discard_q <= 1'b0;
      end else if (receiving) begin
        if (state_q == DLC) begin
          if (!open_q) offer({fdf_q, ide_q, rtr_q && !fdf_q, id_q}, 1'b0);
          word_q <= {26'd0, esi_q, brs_q, dlc};
        end else if (state_q == DATA) begin
          if (count_q[4:0] == 5'd0) begin
            offer(word_q, 1'b0);
            word_q <= 32'd0;
          end
          word_q[data_index] <= value;
        end else if (received) begin
          offer(word_q, 1'b1);
        end
      end
    end
  end
endmodule
